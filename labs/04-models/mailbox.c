// Each actor is a goroutine that reads a queue. The lock is in here so that actors need none.
#include <stdlib.h>
#include <string.h>

#include "mailbox.h"

typedef struct Letter {
    Message message;
    struct Letter *next;
} Letter;

struct Actor {
    Behaviour *behaviour; // nullptr once stopped; this and the state are the actor's alone
    void *state;

    Mutex mu; // guards the rest
    Cond has_mail;
    Letter *first, *last;
    int count;
};

Actor *inbox_new(void) {
    return calloc(1, sizeof(Actor));
}

void actor_send(Actor *to, Message m) {
    if (!to)
        panic("actor_send to nullptr. Does this message have a reply_to?");
    Letter *letter = malloc(sizeof *letter);
    *letter = (Letter){m};
    mutex_lock(&to->mu);
    defer_unlock(&to->mu);
    if (to->count++ == 0)
        to->first = letter;
    else
        to->last->next = letter;
    to->last = letter;
    cond_signal(&to->has_mail);
}

static Message take_first(Actor *inbox) {
    Letter letter = *inbox->first;
    free(inbox->first);
    inbox->first = letter.next;
    inbox->count--;
    return letter.message;
}

Message inbox_take(Actor *inbox) {
    mutex_lock(&inbox->mu);
    defer_unlock(&inbox->mu);
    while (inbox->count == 0)
        cond_wait(&inbox->has_mail, &inbox->mu);
    return take_first(inbox);
}

int inbox_count(Actor *inbox) {
    mutex_lock(&inbox->mu);
    defer_unlock(&inbox->mu);
    return inbox->count;
}

void inbox_free(Actor *inbox) {
    while (inbox->count > 0)
        take_first(inbox);
    free(inbox->state);
    free(inbox);
}

Message actor_ask(Actor *to, Message m) {
    m.reply_to = inbox_new();
    defer(inbox_free, m.reply_to);
    actor_send(to, m);
    return inbox_take(m.reply_to);
}

static void run_actor(Actor *self) {
    while (self->behaviour)
        self->behaviour(self, self->state, inbox_take(self));
    inbox_free(self);
}

Actor *actor_spawn(Behaviour *behaviour, const void *state, size_t size) {
    Actor *actor = inbox_new();
    actor->behaviour = behaviour;
    if (size > 0)
        actor->state = memcpy(malloc(size), state, size);
    go(run_actor, actor);
    return actor;
}

void actor_become(Actor *self, Behaviour *next) {
    self->behaviour = next;
}

void actor_stop(Actor *self) {
    self->behaviour = nullptr;
}
