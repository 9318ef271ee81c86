// A small actor library, for you to use in step 2.
//
// An actor is an address, a mailbox, private state and a behaviour. It takes the messages from its
// mailbox one at a time, oldest first, and calls its behaviour with each.
#pragma once

#include "go.h"

typedef struct Actor Actor;

// actors.h says what an account does with each.
typedef enum { BALANCE, DEPOSIT, TRANSFER, FREEZE, THAW, STOP, DONE, REFUSED, REFUND } Kind;

typedef struct {
    Kind kind;
    int amount;
    Actor *reply_to; // where the answer goes
    Actor *payee;    // of a TRANSFER
} Message;

// `state` points at the actor's own copy of what actor_spawn was given.
typedef void Behaviour(Actor *self, void *state, Message m);

// Starts an actor, with a copy of the `size` bytes at `state`, and returns its address.
Actor *actor_spawn(Behaviour *behaviour, const void *state, size_t size);

// Puts m at the back of the mailbox, and returns. It never waits: a mailbox has no limit.
void actor_send(Actor *to, Message m);

// The next message, and all after it, go to this behaviour. The state stays.
void actor_become(Actor *self, Behaviour *next);

// Once the behaviour returns, the actor ends and is freed, with its state and its unread mail.
// From then on nobody may send to its address.
void actor_stop(Actor *self);

// ---- For code that is no actor, such as main. These two block, and an actor that calls them reads
// no mail meanwhile. ----

Message actor_ask(Actor *to, Message m); // fills in reply_to, sends, and waits for one answer
Message inbox_take(Actor *inbox);        // waits for the next message

Actor *inbox_new(void);        // an address with a mailbox and no behaviour
int inbox_count(Actor *inbox); // messages that wait to be taken
void inbox_free(Actor *inbox);
