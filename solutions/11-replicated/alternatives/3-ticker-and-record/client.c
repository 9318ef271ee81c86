// A ticker paces the call. The first reply goes into a counted record, and a close announces it.
#include <stdlib.h>

#include "replicated.h"

typedef struct {
    int server;
    Reply reply;
} Answer;

typedef struct {
    Replicas r;
    int first;
    Args args;
    Mutex mu;
    bool have;
    Answer ans;
    int refs;
    chan(Token) done;
} Call;

typedef struct {
    Call *c;
    int i;
} Attempt;

static void drop(Call *c) {
    mutex_lock(&c->mu);
    int n = --c->refs;
    mutex_unlock(&c->mu);
    if (!n) {
        chan_release(c->done);
        free(c);
    }
}

static void attempt(Attempt *a) {
    Call *c = a->c;
    int s = (c->first + a->i) % c->r.count;
    Reply r = c->r.call_one(c->r.context, s, c->args);
    mutex_lock(&c->mu);
    if (!c->have) {
        c->have = true;
        c->ans = (Answer){s, r};
        chan_close(c->done);
    }
    mutex_unlock(&c->mu);
    drop(c);
}

static Answer race(const Replicas *r, int first, Args args) {
    Call *c = calloc(1, sizeof *c);
    c->r = *r;
    c->first = first;
    c->args = args;
    c->refs = 1;
    c->done = chan_make(Token, 0);
    Ticker *t = ticker_new(r->timeout);
    for (int i = 0;; i++) {
        mutex_lock(&c->mu);
        c->refs++;
        mutex_unlock(&c->mu);
        go_copy(attempt, (Attempt){c, i});
        if (!chan_select(on_recv(c->done, nullptr),
                         on_recv(i + 1 < r->count ? t->c : nullptr, nullptr)))
            break;
    }
    ticker_free(t);
    Answer a = c->ans;
    drop(c);
    return a;
}

Reply call_any(const Replicas *replicas, Args args) {
    return race(replicas, 0, args).reply;
}

struct Client {
    Replicas r;
    Mutex mu;
    int preferred;
};

Client *client_new(const Replicas *replicas) {
    Client *c = calloc(1, sizeof *c);
    c->r = *replicas;
    return c;
}

Reply client_call(Client *c, Args args) {
    mutex_lock(&c->mu);
    int first = c->preferred;
    mutex_unlock(&c->mu);
    Answer a = race(&c->r, first, args);
    mutex_lock(&c->mu);
    c->preferred = a.server;
    mutex_unlock(&c->mu);
    return a.reply;
}

void client_free(Client *c) {
    free(c);
}
