// Step 3: how many of an item a shop has.
// TODO: every access holds the lock, and yet the count goes wrong. Replay the failure, and fix it.
#include <stdlib.h>

#include "races.h"

struct Stock {
    Mutex mu; // guards `count`
    int count;
};

Stock *stock_new(int count) {
    Stock *stock = calloc(1, sizeof *stock);
    stock->count = count;
    return stock;
}

int stock_count(Stock *stock) {
    mutex_lock(&stock->mu);
    defer_unlock(&stock->mu);
    return stock->count;
}

static void set_count(Stock *stock, int count) {
    mutex_lock(&stock->mu);
    defer_unlock(&stock->mu);
    stock->count = count;
}

void restock(Stock *stock, int amount) {
    set_count(stock, stock_count(stock) + amount);
}

bool sell(Stock *stock, int amount) {
    if (stock_count(stock) < amount)
        return false;
    set_count(stock, stock_count(stock) - amount);
    return true;
}

void stock_free(Stock *stock) {
    free(stock);
}
