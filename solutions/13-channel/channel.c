// A queue under a lock. An unbuffered channel has room for one value too, but its sender stays
// until the value has been taken. A select leaves a bell with each channel, and sleeps on the bell.
//
// Lock order: a channel, then a bell. Nobody holds two channels.
#include "channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "containers.h"

struct Channel {
    int capacity;

    pthread_mutex_t mu; // guards the rest
    pthread_cond_t has_room, has_value, taken;
    IntQueue buffer;
    long received; // so far; it tells an unbuffered sender when its own value has gone
    bool closed;
    PointerList bells;
};

typedef struct {
    pthread_mutex_t mu;
    pthread_cond_t cond;
    bool rung; // remembers a ring that comes before the select has gone to sleep
} Bell;

Channel *channel_new(int capacity) {
    Channel *c = calloc(1, sizeof *c);
    c->capacity = capacity;
    pthread_mutex_init(&c->mu, nullptr);
    pthread_cond_init(&c->has_room, nullptr);
    pthread_cond_init(&c->has_value, nullptr);
    pthread_cond_init(&c->taken, nullptr);
    return c;
}

// All of them, because any one select may choose its other channel.
static void ring_bells(Channel *c) {
    for (int i = 0; i < c->bells.count; i++) {
        Bell *bell = c->bells.items[i];
        pthread_mutex_lock(&bell->mu);
        bell->rung = true;
        pthread_cond_signal(&bell->cond);
        pthread_mutex_unlock(&bell->mu);
    }
}

// The caller holds c->mu, and has just put its value in the buffer.
static bool await_receiver(Channel *c) {
    long before = c->received;
    while (c->received == before && !c->closed)
        pthread_cond_wait(&c->taken, &c->mu);
    return c->received != before;
}

bool channel_send(Channel *c, int value) {
    int room = c->capacity > 0 ? c->capacity : 1;
    pthread_mutex_lock(&c->mu);
    while (c->buffer.count == room && !c->closed)
        pthread_cond_wait(&c->has_room, &c->mu);
    bool sent = !c->closed;
    if (sent) {
        queue_push(&c->buffer, value);
        pthread_cond_signal(&c->has_value);
        ring_bells(c);
        if (c->capacity == 0)
            sent = await_receiver(c);
    }
    pthread_mutex_unlock(&c->mu);
    return sent;
}

static bool is_ready(const Channel *c) {
    return c->buffer.count > 0 || c->closed;
}

// The caller holds c->mu, and c is ready.
static bool take(Channel *c, int *value) {
    if (c->buffer.count == 0) {
        *value = 0;
        return false;
    }
    *value = queue_pop(&c->buffer);
    c->received++;
    pthread_cond_signal(&c->taken);
    pthread_cond_signal(&c->has_room);
    return true;
}

bool channel_recv(Channel *c, int *value) {
    pthread_mutex_lock(&c->mu);
    while (!is_ready(c))
        pthread_cond_wait(&c->has_value, &c->mu);
    bool ok = take(c, value);
    pthread_mutex_unlock(&c->mu);
    return ok;
}

void channel_free(Channel *c) {
    pthread_mutex_destroy(&c->mu);
    pthread_cond_destroy(&c->has_room);
    pthread_cond_destroy(&c->has_value);
    pthread_cond_destroy(&c->taken);
    list_free(&c->bells);
    queue_free(&c->buffer);
    free(c);
}

void channel_close(Channel *c) {
    pthread_mutex_lock(&c->mu);
    c->closed = true;
    if (c->capacity == 0 && c->buffer.count > 0)
        queue_pop(&c->buffer); // its sender is about to report failure
    pthread_cond_broadcast(&c->has_room);
    pthread_cond_broadcast(&c->has_value);
    pthread_cond_broadcast(&c->taken);
    ring_bells(c);
    pthread_mutex_unlock(&c->mu);
}

static void update_bells(Channel *c, void (*change)(PointerList *, void *), Bell *bell) {
    if (!c)
        return;
    pthread_mutex_lock(&c->mu);
    change(&c->bells, bell);
    pthread_mutex_unlock(&c->mu);
}

static bool try_recv(Channel *c, int *value, bool *ok) {
    if (!c)
        return false;
    pthread_mutex_lock(&c->mu);
    bool ready = is_ready(c);
    if (ready)
        *ok = take(c, value);
    pthread_mutex_unlock(&c->mu);
    return ready;
}

static void await_ring(Bell *bell) {
    pthread_mutex_lock(&bell->mu);
    while (!bell->rung)
        pthread_cond_wait(&bell->cond, &bell->mu);
    bell->rung = false;
    pthread_mutex_unlock(&bell->mu);
}

int channel_select(Channel *a, Channel *b, int *value, bool *ok) {
    Channel *both[] = {a, b};
    Bell bell = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    // The bell goes in before the first look, so that no send can fall between the two.
    update_bells(a, list_add, &bell);
    update_bells(b, list_add, &bell);
    int chosen = (int)(random() % 2);
    while (!try_recv(both[chosen], value, ok)) {
        chosen = 1 - chosen;
        if (try_recv(both[chosen], value, ok))
            break;
        await_ring(&bell);
    }
    update_bells(a, list_remove, &bell);
    update_bells(b, list_remove, &bell);
    pthread_mutex_destroy(&bell.mu);
    pthread_cond_destroy(&bell.cond);
    return chosen;
}
