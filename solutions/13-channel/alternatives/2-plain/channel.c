// Steps 1 and 2 of the reference.
#include "channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "containers.h"
#include "todo.h"

struct Channel {
    int capacity;

    pthread_mutex_t mu; // guards the rest
    pthread_cond_t has_room, has_value, taken;
    IntQueue buffer;
    long received; // so far; it tells an unbuffered sender when its own value has gone
    bool closed;
};

Channel *channel_new(int capacity) {
    Channel *c = calloc(1, sizeof *c);
    c->capacity = capacity;
    pthread_mutex_init(&c->mu, nullptr);
    pthread_cond_init(&c->has_room, nullptr);
    pthread_cond_init(&c->has_value, nullptr);
    pthread_cond_init(&c->taken, nullptr);
    return c;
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
    pthread_mutex_unlock(&c->mu);
}

int channel_select(Channel *a, Channel *b, int *value, bool *ok) {
    todo("step 3");
}
