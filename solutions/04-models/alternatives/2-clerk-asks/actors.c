// The freeze is a flag. The clerk is handed the request, and waits for the payee in the account's
// place. A refund carries the customer's address, so that the account itself gives the bad news.
#include "actors.h"

typedef struct {
    int balance;
    bool frozen;
} Account;

static void clerk(Actor *self, void *state, Message request) {
    Actor **payer = state;
    if (actor_ask(request.payee, (Message){DEPOSIT, request.amount}).kind == DONE)
        actor_send(request.reply_to, (Message){DONE});
    else
        actor_send(*payer, (Message){REFUND, request.amount, request.reply_to});
    actor_stop(self);
}

static void account(Actor *self, void *state, Message m) {
    Account *a = state;
    Kind result = REFUSED;
    if (m.kind == STOP) {
        actor_stop(self);
        return;
    }
    if (m.kind == TRANSFER && !a->frozen && m.amount <= a->balance && m.payee != self) {
        a->balance -= m.amount;
        actor_send(actor_spawn(clerk, &self, sizeof self), m);
        return;
    }
    if (m.kind == REFUND || (m.kind == DEPOSIT && !a->frozen))
        a->balance += m.amount;
    if (m.kind == FREEZE || m.kind == THAW)
        a->frozen = m.kind == FREEZE;
    if (m.kind != REFUND && m.kind != TRANSFER && !(m.kind == DEPOSIT && a->frozen))
        result = DONE;
    actor_send(m.reply_to, (Message){result, a->balance});
}

Actor *account_spawn(int opening) {
    return actor_spawn(account, &(Account){opening}, sizeof(Account));
}
