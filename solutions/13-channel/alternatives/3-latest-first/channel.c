// Notes under one lock, with the latest waiter served first. A receive is a select on one channel.
#include "channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "containers.h"

struct Channel {
    int capacity;
    IntQueue buffer;
    bool closed;
    PointerList senders, receivers; // of Note *
};

typedef struct {
    pthread_cond_t answered;
    Channel *from; // nullptr until it is answered
    int value;
    bool ok;
} Note;

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER; // guards every channel and note

Channel *channel_new(int capacity) {
    Channel *c = calloc(1, sizeof *c);
    c->capacity = capacity;
    return c;
}

// Skips the note of a select that its other channel has answered.
static Note *take_latest(PointerList *notes) {
    while (notes->count > 0) {
        Note *note = notes->items[--notes->count];
        if (!note->from)
            return note;
    }
    return nullptr;
}

static void answer(Note *note, Channel *from, int value, bool ok) {
    note->from = from;
    note->value = value;
    note->ok = ok;
    pthread_cond_signal(&note->answered);
}

bool channel_send(Channel *c, int value) {
    Note mine = {PTHREAD_COND_INITIALIZER, .value = value, .ok = true};
    pthread_mutex_lock(&mu);
    Note *receiver = take_latest(&c->receivers);
    if (c->closed) {
        mine.ok = false;
    } else if (receiver) {
        answer(receiver, c, value, true);
    } else if (c->buffer.count < c->capacity) {
        queue_push(&c->buffer, value);
    } else {
        list_add(&c->senders, &mine);
        while (!mine.from)
            pthread_cond_wait(&mine.answered, &mu);
    }
    pthread_mutex_unlock(&mu);
    return mine.ok;
}

static void try_recv(Channel *c, Note *mine) {
    Note *sender = take_latest(&c->senders);
    if (sender) {
        queue_push(&c->buffer, sender->value);
        answer(sender, c, 0, true);
    }
    if (c->buffer.count > 0)
        answer(mine, c, queue_pop(&c->buffer), true);
    else if (c->closed)
        answer(mine, c, 0, false);
    else
        list_add(&c->receivers, mine);
}

int channel_select(Channel *a, Channel *b, int *value, bool *ok) {
    Note mine = {PTHREAD_COND_INITIALIZER};
    bool a_first = !b || random() % 2;
    Channel *both[] = {a_first ? a : b, a_first ? b : a};
    pthread_mutex_lock(&mu);
    for (int i = 0; i < 2 && !mine.from; i++)
        if (both[i])
            try_recv(both[i], &mine);
    while (!mine.from)
        pthread_cond_wait(&mine.answered, &mu);
    for (int i = 0; i < 2; i++)
        if (both[i])
            list_remove(&both[i]->receivers, &mine);
    pthread_mutex_unlock(&mu);
    *value = mine.value;
    *ok = mine.ok;
    return mine.from != a;
}

bool channel_recv(Channel *c, int *value) {
    bool ok;
    channel_select(c, nullptr, value, &ok);
    return ok;
}

void channel_close(Channel *c) {
    pthread_mutex_lock(&mu);
    c->closed = true;
    for (Note *note; (note = take_latest(&c->receivers)) || (note = take_latest(&c->senders));)
        answer(note, c, 0, false);
    pthread_mutex_unlock(&mu);
}

void channel_free(Channel *c) {
    queue_free(&c->buffer);
    list_free(&c->senders);
    list_free(&c->receivers);
    free(c);
}
