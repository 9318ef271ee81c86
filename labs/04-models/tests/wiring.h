// Step 3's accounts, each in a task of its own, and the other ends of their channels.
#pragma once

#include "csp.h"
#include "gotest.h"

typedef struct {
    Ports ports;
    int balance;
    Task *task;
} Process;

static inline void run_account(Process *p) {
    p->balance = account_process(p->ports, p->balance);
}

static inline void start_account(Process *p, int opening) {
    *p = (Process){{chan_make(int, 0), chan_make(int, 0), chan_make(Order, 0)}, opening};
    p->task = task_start(run_account, p);
}

static inline void deposit(Process *p, int amount, const char *when) {
    doing("depositing %d %s", amount, when);
    chan_send(p->ports.deposits, amount);
}

static inline void expect_statement(Process *p, int expected, const char *when) {
    doing("waiting for a statement %s", when);
    int balance;
    chan_recv(p->ports.statements, &balance);
    expect_eq(balance, expected, "the statement %s", when);
}

// Returns the channel of the answer. It has a spare slot, so that a second answer shows.
static inline chan(bool) place_order(Process *p, int amount, chan(int) to) {
    doing("handing over an order to pay %d", amount);
    chan(bool) answer = chan_make(bool, 2);
    chan_send(p->ports.orders, (Order){amount, to, answer});
    return answer;
}

static inline void expect_answer(chan(bool) answer, bool expected, const char *what) {
    doing("waiting for the answer to %s", what);
    bool paid;
    chan_recv(answer, &paid);
    expect(paid == expected, "the answer to %s must be %s", what, expected ? "true" : "false");
}

static inline void expect_payment(chan(int) till, int expected) {
    doing("waiting to be paid %d", expected);
    int amount;
    chan_recv(till, &amount);
    expect_eq(amount, expected, "the amount sent on the order's `to`");
}

static inline void expect_end(Process *p, int balance) {
    doing("waiting for an account to return after its `orders` was closed");
    task_wait(p->task);
    expect_eq(p->balance, balance, "the balance that account_process returns");
}

static inline void close_account(Process *p, int balance) {
    chan_close(p->ports.orders);
    expect_end(p, balance);
}
