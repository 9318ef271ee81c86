// Step 1: any goroutine may touch any account, and locks keep them out of each other's way.
#include <stdlib.h>

#include "locks.h"
#include "todo.h"

typedef struct {
    // TODO: what guards the balance?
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
    // TODO
    todo("move the money if it is there, and pass an Entry to bank->record");
}

int bank_balance(Bank *bank, int account) {
    // TODO
    todo("return the account's balance, without racing with a transfer");
}

int bank_total(Bank *bank) {
    // TODO
    todo("add up the balances as they all were at one instant");
}

void bank_free(Bank *bank) {
    free(bank->accounts);
    free(bank);
}
