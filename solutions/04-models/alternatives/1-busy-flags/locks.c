// One short-lived lock for the bank. A transfer claims both of its accounts in one step or neither,
// so there is no order to keep, and it records with the lock released.
#include <stdlib.h>

#include "locks.h"

typedef struct {
    bool busy;
    int balance;
} Account;

struct Bank {
    void (*record)(Entry);
    int count;
    Account *accounts;
    Mutex mu; // guards every account
    Cond freed;
};

Bank *bank_new(int accounts, int opening, void (*record)(Entry)) {
    Bank *bank = malloc(sizeof *bank);
    *bank = (Bank){record, accounts, calloc(accounts, sizeof(Account))};
    for (int i = 0; i < accounts; i++)
        bank->accounts[i].balance = opening;
    return bank;
}

bool bank_transfer(Bank *bank, int from, int to, int amount) {
    Account *payer = &bank->accounts[from], *payee = &bank->accounts[to];
    mutex_lock(&bank->mu);
    defer_unlock(&bank->mu);
    while (payer->busy || payee->busy)
        cond_wait(&bank->freed, &bank->mu);
    if (payer == payee || payer->balance < amount)
        return false;
    payer->busy = payee->busy = true;
    Entry entry = {from, to, amount, payer->balance - amount, payee->balance + amount};
    mutex_unlock(&bank->mu);

    bank->record(entry);

    mutex_lock(&bank->mu);
    *payer = (Account){.balance = entry.from_balance};
    *payee = (Account){.balance = entry.to_balance};
    cond_broadcast(&bank->freed);
    return true;
}

int bank_balance(Bank *bank, int account) {
    mutex_lock(&bank->mu);
    defer_unlock(&bank->mu);
    return bank->accounts[account].balance;
}

int bank_total(Bank *bank) {
    mutex_lock(&bank->mu);
    defer_unlock(&bank->mu);
    int total = 0;
    for (int i = 0; i < bank->count; i++)
        total += bank->accounts[i].balance;
    return total;
}

void bank_free(Bank *bank) {
    free(bank->accounts);
    free(bank);
}
