// Go's design. A select locks both channels in address order and joins both lines. The first to
// claim its waiter finishes the receive for it.
#include "channel.h"

#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

#include "containers.h"

struct Channel {
    int capacity;
    pthread_mutex_t mu;
    IntQueue buffer;
    PointerList senders, receivers;
    bool closed;
};

Channel *channel_new(int capacity) {
    Channel *c = malloc(sizeof *c);
    *c = (Channel){capacity, PTHREAD_MUTEX_INITIALIZER};
    return c;
}

void channel_free(Channel *c) {
    list_free(&c->senders);
    list_free(&c->receivers);
    queue_free(&c->buffer);
    free(c);
}

typedef struct {
    pthread_mutex_t mu;
    pthread_cond_t cond;
    Channel *served_by; // nullptr until it is claimed
    int value;
    bool ok;
} Waiter;

static bool claim(Waiter *w, Channel *c, int value, bool ok) {
    pthread_mutex_lock(&w->mu);
    bool first = !w->served_by;
    if (first) {
        w->served_by = c;
        w->value = value;
        w->ok = ok;
        pthread_cond_signal(&w->cond);
    }
    pthread_mutex_unlock(&w->mu);
    return first;
}

static void await_claim(Waiter *w) {
    pthread_mutex_lock(&w->mu);
    while (!w->served_by)
        pthread_cond_wait(&w->cond, &w->mu);
    pthread_mutex_unlock(&w->mu);
}

bool channel_send(Channel *c, int value) {
    Waiter me = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .value = value};
    pthread_mutex_lock(&c->mu);
    bool open = !c->closed, given = false;
    while (!given && c->receivers.count > 0)
        given = claim(list_pop(&c->receivers), c, value, true);
    bool waits = open && !given && c->buffer.count == c->capacity;
    if (waits)
        list_add(&c->senders, &me);
    else if (open && !given)
        queue_push(&c->buffer, value);
    pthread_mutex_unlock(&c->mu);
    if (!waits)
        return open;
    await_claim(&me);
    return me.ok;
}

void channel_close(Channel *c) {
    pthread_mutex_lock(&c->mu);
    c->closed = true;
    for (Waiter *w; (w = list_pop(&c->senders)) || (w = list_pop(&c->receivers));)
        claim(w, c, 0, false);
    pthread_mutex_unlock(&c->mu);
}

static bool serve_now(Channel *c, Waiter *me) {
    Waiter *sender = list_pop(&c->senders);
    if (sender) {
        queue_push(&c->buffer, sender->value);
        claim(sender, c, 0, true);
    }
    me->ok = c->buffer.count > 0;
    me->value = me->ok ? queue_pop(&c->buffer) : 0;
    me->served_by = me->ok || c->closed ? c : nullptr;
    return me->served_by;
}

static void in_order(int (*operation)(pthread_mutex_t *), Channel *x, Channel *y) {
    operation((uintptr_t)x < (uintptr_t)y ? &x->mu : &y->mu);
    if (x != y)
        operation((uintptr_t)x < (uintptr_t)y ? &y->mu : &x->mu);
}

int channel_select(Channel *a, Channel *b, int *value, bool *ok) {
    static thread_local bool b_first;
    assert(a || b);
    b_first ^= a && b;
    Channel *x = (b_first && b) || !a ? b : a, *y = (x == a && b) || !a ? b : a;
    Waiter me = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    in_order(pthread_mutex_lock, x, y);
    if (!serve_now(x, &me) && !serve_now(y, &me)) {
        list_add(&x->receivers, &me);
        list_add(&y->receivers, &me);
        in_order(pthread_mutex_unlock, x, y);
        await_claim(&me);
        in_order(pthread_mutex_lock, x, y);
        list_remove(&x->receivers, &me);
        list_remove(&y->receivers, &me);
    }
    in_order(pthread_mutex_unlock, x, y);
    *value = me.value;
    *ok = me.ok;
    return me.served_by != a;
}

bool channel_recv(Channel *c, int *value) {
    bool ok;
    channel_select(c, nullptr, value, &ok);
    return ok;
}
