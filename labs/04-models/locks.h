// Step 1: a bank whose accounts are shared memory.
//
// Any number of goroutines may call bank_transfer, bank_balance and bank_total at once. Each call
// takes effect at one instant, so nobody ever sees half a transfer. A call waits only while another
// that is under way uses one of its accounts, and it then blocks: it does not spin or poll.
#pragma once

#include "go.h"

typedef struct Bank Bank; // you define it

// One line of the ledger.
typedef struct {
    int from, to, amount;
    int from_balance, to_balance; // just after this transfer
} Entry;

// Makes accounts 0 to accounts - 1, each of which holds `opening`. `record` writes to the ledger,
// and is slow. It never calls the bank.
Bank *bank_new(int accounts, int opening, void (*record)(Entry));

// Moves `amount`, which is above 0. If `from` holds less than that, or is the same account as `to`,
// returns false and changes nothing.
//
// Otherwise calls `record` once, and returns true when that has returned. The entries of any one
// account are recorded one at a time, in the order in which its balance changed.
bool bank_transfer(Bank *bank, int from, int to, int amount);

int bank_balance(Bank *bank, int account);

// The sum of all the balances at one instant. It uses every account.
int bank_total(Bank *bank);

// No other call may be under way.
void bank_free(Bank *bank);
