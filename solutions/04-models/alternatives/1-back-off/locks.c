// No lock order: a transfer never waits for one account while it holds another. The total shuts
// out all transfers with a lock that they share.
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
    RWMutex doors; // read-locked by transfers
};

Bank *bank_new(int accounts, int opening, void (*record)(Entry)) {
    Bank *bank = malloc(sizeof *bank);
    *bank = (Bank){record, accounts, calloc(accounts, sizeof(Account))};
    for (int i = 0; i < accounts; i++)
        bank->accounts[i].balance = opening;
    return bank;
}

static void lock_both(Mutex *a, Mutex *b) {
    for (mutex_lock(a); !mutex_trylock(b); mutex_lock(a)) {
        mutex_unlock(a);
        Mutex *busy = b;
        b = a;
        a = busy;
    }
}

bool bank_transfer(Bank *bank, int from, int to, int amount) {
    if (from == to)
        return false;
    Account *payer = &bank->accounts[from], *payee = &bank->accounts[to];
    rwmutex_rlock(&bank->doors);
    defer(rwmutex_runlock, &bank->doors);
    lock_both(&payer->mu, &payee->mu);
    defer_unlock(&payer->mu);
    defer_unlock(&payee->mu);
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

int bank_total(Bank *bank) {
    rwmutex_lock(&bank->doors);
    defer(rwmutex_unlock, &bank->doors);
    int total = 0;
    for (int i = 0; i < bank->count; i++)
        total += bank->accounts[i].balance;
    return total;
}

void bank_free(Bank *bank) {
    free(bank->accounts);
    free(bank);
}
