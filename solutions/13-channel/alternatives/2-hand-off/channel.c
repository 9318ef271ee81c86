// Go's design: whoever finds a waiter finishes its operation for it.
#include "channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "containers.h"
#include "todo.h"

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
    pthread_cond_t cond;
    int value;
    bool done, ok;
} Waiter;

static bool wait_in(Channel *c, PointerList *line, int *value) {
    Waiter me = {PTHREAD_COND_INITIALIZER, *value};
    list_add(line, &me);
    while (!me.done)
        pthread_cond_wait(&me.cond, &c->mu);
    *value = me.value;
    return me.ok;
}

static void finish(Waiter *w, int value, bool ok) {
    w->value = value;
    w->ok = ok;
    w->done = true;
    pthread_cond_signal(&w->cond);
}

bool channel_send(Channel *c, int value) {
    bool ok = true;
    pthread_mutex_lock(&c->mu);
    if (c->closed)
        ok = false;
    else if (c->receivers.count > 0)
        finish(list_pop(&c->receivers), value, true);
    else if (c->buffer.count < c->capacity)
        queue_push(&c->buffer, value);
    else
        ok = wait_in(c, &c->senders, &value);
    pthread_mutex_unlock(&c->mu);
    return ok;
}

bool channel_recv(Channel *c, int *value) {
    bool ok = true;
    *value = 0;
    pthread_mutex_lock(&c->mu);
    Waiter *sender = list_pop(&c->senders);
    if (sender) {
        queue_push(&c->buffer, sender->value);
        finish(sender, 0, true);
    }
    if (c->buffer.count > 0)
        *value = queue_pop(&c->buffer);
    else
        ok = !c->closed && wait_in(c, &c->receivers, value);
    pthread_mutex_unlock(&c->mu);
    return ok;
}

void channel_close(Channel *c) {
    pthread_mutex_lock(&c->mu);
    c->closed = true;
    for (Waiter *w; (w = list_pop(&c->senders)) || (w = list_pop(&c->receivers));)
        finish(w, 0, false);
    pthread_mutex_unlock(&c->mu);
}

int channel_select(Channel *a, Channel *b, int *value, bool *ok) {
    todo("step 3");
}
