// A lock for each account. Whoever needs several takes them in rising order of number, so no circle
// of waiters can form.
#include <stdlib.h>

#include "locks.h"

typedef struct {
    Mutex mu;
    int balance;
} Account;

struct Bank {
    void (*record)(Entry);
    int count;
    Account *accounts;
};

Bank *bank_new(int accounts, int opening, void (*record)(Entry)) {
    Bank *bank = malloc(sizeof *bank);
    *bank = (Bank){record, accounts, calloc(accounts, sizeof(Account))};
    for (int i = 0; i < accounts; i++)
        bank->accounts[i].balance = opening;
    return bank;
}

bool bank_transfer(Bank *bank, int from, int to, int amount) {
    if (from == to)
        return false;
    Account *payer = &bank->accounts[from], *payee = &bank->accounts[to];
    Account *first = from < to ? payer : payee, *second = from < to ? payee : payer;
    mutex_lock(&first->mu);
    defer_unlock(&first->mu);
    mutex_lock(&second->mu);
    defer_unlock(&second->mu);
    if (payer->balance < amount)
        return false;
    payer->balance -= amount;
    payee->balance += amount;
    bank->record((Entry){from, to, amount, payer->balance, payee->balance});
    return true;
}

int bank_balance(Bank *bank, int account) {
    Account *a = &bank->accounts[account];
    mutex_lock(&a->mu);
    defer_unlock(&a->mu);
    return a->balance;
}

// Nothing is unlocked until all has been counted, or money could move from an account that is yet
// to be counted into one that has been.
int bank_total(Bank *bank) {
    int total = 0;
    for (int i = 0; i < bank->count; i++) {
        mutex_lock(&bank->accounts[i].mu);
        total += bank->accounts[i].balance;
    }
    for (int i = 0; i < bank->count; i++)
        mutex_unlock(&bank->accounts[i].mu);
    return total;
}

void bank_free(Bank *bank) {
    free(bank->accounts);
    free(bank);
}
