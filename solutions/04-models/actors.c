// An account never waits. Each transfer gets a clerk, whose address tells its answer from others.
#include "actors.h"

typedef struct {
    int balance;
} Account;

typedef struct {
    Actor *payer, *customer;
    int amount;
} Clerk;

static Behaviour open_account, frozen_account;

static void answer(Message request, Kind kind) {
    actor_send(request.reply_to, (Message){kind});
}

// Its one message is the payee's answer.
static void clerk(Actor *self, void *state, Message m) {
    Clerk *c = state;
    // The refund goes first, so that it is ahead of whatever the customer sends next.
    if (m.kind == REFUSED)
        actor_send(c->payer, (Message){REFUND, c->amount});
    actor_send(c->customer, (Message){m.kind});
    actor_stop(self);
}

static void frozen_account(Actor *self, void *state, Message m) {
    Account *account = state;
    switch (m.kind) {
    case BALANCE:
        actor_send(m.reply_to, (Message){DONE, account->balance});
        break;
    case FREEZE:
    case THAW:
        actor_become(self, m.kind == FREEZE ? frozen_account : open_account);
        answer(m, DONE);
        break;
    case REFUND:
        account->balance += m.amount;
        break;
    case STOP:
        actor_stop(self);
        break;
    default:
        answer(m, REFUSED);
    }
}

// Moves money, and leaves all else to the behaviour that cannot.
static void open_account(Actor *self, void *state, Message m) {
    Account *account = state;
    if (m.kind == DEPOSIT) {
        account->balance += m.amount;
        answer(m, DONE);
    } else if (m.kind == TRANSFER && m.amount <= account->balance && m.payee != self) {
        account->balance -= m.amount;
        Clerk job = {self, m.reply_to, m.amount};
        actor_send(m.payee, (Message){DEPOSIT, m.amount, actor_spawn(clerk, &job, sizeof job)});
    } else {
        frozen_account(self, state, m);
    }
}

Actor *account_spawn(int opening) {
    Account account = {opening};
    return actor_spawn(open_account, &account, sizeof account);
}
