// What the tests of step 3 share.
#pragma once

#include "gotest.h"
#include "races.h"

typedef struct {
    Stock *stock;
    int amount;
    int change; // that it made to the count
    Task *task;
} Order;

static inline void supplier(Order *o) {
    restock(o->stock, o->amount);
    o->change = o->amount;
}

static inline void buyer(Order *o) {
    o->change = sell(o->stock, o->amount) ? -o->amount : 0;
}

static inline Order *place(void (*run)(Order *), Stock *stock, int amount) {
    static Order orders[4];
    static int count;
    Order *o = &orders[count++];
    *o = (Order){stock, amount};
    o->task = task_start(run, o);
    return o;
}

static inline int change_by(Order *o) {
    task_wait(o->task);
    return o->change;
}
