// Step 1's ledger, which keeps books of its own and checks each entry against them.
#pragma once

#include "gomock.h"
#include "locks.h"

constexpr int MOST_ACCOUNTS = 50;

static struct {
    int balances[MOST_ACCOUNTS];
    bool writing[MOST_ACCOUNTS];
    MockServer disk;
} ledger;

static inline void begin_entry(int account, int change, int stated) {
    expect(!ledger.writing[account], "two entries for account %d are being recorded at once",
           account);
    ledger.writing[account] = true;
    ledger.balances[account] += change;
    expect_eq(stated, ledger.balances[account],
              "the balance of account %d in an entry follows from the entries before it", account);
    expect_ge(stated, 0, "account %d is never overdrawn", account);
}

static inline void record(Entry e) {
    expect(e.from != e.to, "a transfer from an account to itself is refused, and not recorded");
    atomically {
        begin_entry(e.from, -e.amount, e.from_balance);
        begin_entry(e.to, e.amount, e.to_balance);
    }
    mock_serve(&ledger.disk);
    atomically {
        ledger.writing[e.from] = ledger.writing[e.to] = false;
    }
}

static inline Bank *open_bank(int accounts, int opening) {
    for (int i = 0; i < accounts; i++)
        ledger.balances[i] = opening;
    return bank_new(accounts, opening, record);
}

// Call it when no transfer is under way.
static inline void audit_and_free(Bank *bank, int accounts) {
    doing("reading the balances after all transfers had returned");
    for (int i = 0; i < accounts; i++)
        expect_eq(bank_balance(bank, i), ledger.balances[i],
                  "the balance of account %d agrees with the ledger", i);
    bank_free(bank);
}

typedef struct {
    Bank *bank;
    int from, to, amount;
    bool ok;
    Task *task;
} Transfer;

static inline void run_transfer(Transfer *t) {
    t->ok = bank_transfer(t->bank, t->from, t->to, t->amount);
}

static inline void start_transfer(Transfer *t, Bank *bank, int from, int to, int amount) {
    *t = (Transfer){bank, from, to, amount};
    t->task = task_start(run_transfer, t);
}

static inline bool finish_transfer(Transfer *t) {
    task_wait(t->task);
    return t->ok;
}
