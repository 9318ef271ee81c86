// Step 2's customers. Their inboxes are never freed, so a stray answer is counted and no crash.
#pragma once

#include "actors.h"
#include "gotest.h"

static inline const char *name_of(Kind kind) {
    static const char *const names[] = {"BALANCE", "DEPOSIT", "TRANSFER", "FREEZE", "THAW",
                                        "STOP",    "DONE",    "REFUSED",  "REFUND"};
    return kind <= REFUND ? names[kind] : "no Kind at all";
}

// Sends the request, and returns the inbox to which its answer will come.
static inline Actor *request(Actor *account, Kind kind, int amount, Actor *payee) {
    Actor *inbox = inbox_new();
    actor_send(account, (Message){kind, amount, inbox, payee});
    return inbox;
}

static inline int expect_answer(Actor *inbox, Kind expected, const char *what) {
    doing("waiting for the answer to %s", what);
    Message m = inbox_take(inbox);
    expect(m.kind == expected, "the answer to %s must be %s, but it is %s", what, name_of(expected),
           name_of(m.kind));
    return m.amount;
}

static inline void expect_balance(Actor *account, int expected, const char *when) {
    expect_eq(expect_answer(request(account, BALANCE, 0, nullptr), DONE, "BALANCE"), expected,
              "the balance %s", when);
}

// The test plays a payee, whose address is an inbox. Returns where the payee's answer should go.
static inline Actor *expect_deposit(Actor *payee, int amount) {
    doing("playing a payee, and waiting for its DEPOSIT of %d", amount);
    Message m = inbox_take(payee);
    expect(m.kind == DEPOSIT, "the payee must get a DEPOSIT, but it gets %s", name_of(m.kind));
    expect_eq(m.amount, amount, "the amount of the payee's DEPOSIT");
    expect(m.reply_to, "the payee's DEPOSIT needs a reply_to");
    return m.reply_to;
}

static inline void expect_no_mail(Actor *inbox, const char *otherwise) {
    expect(wait_blocked(), "an actor is busy for ever. Does it keep sending to itself?");
    expect(inbox_count(inbox) == 0, "%s", otherwise);
}

static inline void stop(Actor *account) {
    actor_send(account, (Message){STOP});
    doing("sending STOP to its accounts, after which every actor must end");
}
