// Step 3: a bank whose accounts are processes that know only their channels.
#pragma once

#include "go.h"

typedef struct {
    int amount;        // above 0
    chan(int) to;      // unbuffered; send the amount here, whoever may be at the other end
    chan(bool) answer; // has room for the answer, so that send never blocks
} Order;

// All three are unbuffered. The caller makes them, and releases them after the account has ended.
typedef struct {
    chan(int) deposits;   // the account receives; never closed
    chan(int) statements; // the account sends
    chan(Order) orders;   // the account receives
} Ports;

// The body of an account. The caller runs it in a goroutine of its own.
//
// At all times it is ready to receive an amount on `deposits`, and to send its balance, as it is at
// that moment, on `statements`. When nobody wants anything, it blocks: it does not spin or poll.
//
// It takes one order at a time, and no other until it has answered that one. It answers false at
// once if the balance is less than the amount, or if `to` is its own `deposits`. Otherwise it sends
// the amount on `to`, however long that takes, and answers true. The money is part of the balance
// until that send happens.
//
// Once `orders` is closed and the last order is answered, it returns its balance. It closes
// nothing.
int account_process(Ports ports, int balance);
