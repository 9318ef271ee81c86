// One lock and one condition for every channel there is. It does not scale, and it is right.
#include "channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "containers.h"

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static long turns;

struct Channel {
    int capacity;
    IntQueue buffer; // the values of waiting senders too, beyond the capacity
    long sent, received;
    long last_chosen;
    bool closed;
};

Channel *channel_new(int capacity) {
    Channel *c = calloc(1, sizeof *c);
    c->capacity = capacity;
    return c;
}

bool channel_send(Channel *c, int value) {
    pthread_mutex_lock(&mu);
    long number = 0;
    if (!c->closed) {
        queue_push(&c->buffer, value);
        number = ++c->sent;
        pthread_cond_broadcast(&changed);
    }
    while (!c->closed && number > c->received + c->capacity)
        pthread_cond_wait(&changed, &mu);
    bool ok = number > 0 && number <= c->sent;
    pthread_mutex_unlock(&mu);
    return ok;
}

void channel_close(Channel *c) {
    pthread_mutex_lock(&mu);
    c->closed = true;
    if (c->sent > c->received + c->capacity)
        c->sent = c->received + c->capacity;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mu);
}

static bool is_ready(const Channel *c) {
    return c && (c->closed || c->received < c->sent);
}

int channel_select(Channel *a, Channel *b, int *value, bool *ok) {
    pthread_mutex_lock(&mu);
    while (!is_ready(a) && !is_ready(b))
        pthread_cond_wait(&changed, &mu);
    int chosen = !is_ready(a) || (is_ready(b) && b->last_chosen < a->last_chosen);
    Channel *c = chosen ? b : a;
    c->last_chosen = ++turns;
    *ok = c->received < c->sent;
    *value = *ok ? queue_pop(&c->buffer) : 0;
    c->received += *ok;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mu);
    return chosen;
}

bool channel_recv(Channel *c, int *value) {
    bool ok;
    channel_select(c, nullptr, value, &ok);
    return ok;
}

void channel_free(Channel *c) {
    queue_free(&c->buffer);
    free(c);
}
