// The preference is one atomic, and the winning attempt sets it before it wakes the caller.
#include <stdatomic.h>
#include <stdlib.h>

#include "replicated.h"

typedef struct {
    Replicas replicas;
    Args args;
    atomic_int *preferred; // only the winner may use it: the caller is still waiting then
    chan(Reply) reply;
    atomic_bool won;
    atomic_int users;
} Call;

typedef struct {
    Call *call;
    int server;
} Attempt;

static void leave(Call *call) {
    if (atomic_fetch_sub(&call->users, 1) == 1) {
        chan_release(call->reply);
        free(call);
    }
}

static void attempt(Attempt *a) {
    Call *call = a->call;
    Reply reply = call->replicas.call_one(call->replicas.context, a->server, call->args);
    if (!atomic_exchange(&call->won, true)) {
        atomic_store(call->preferred, a->server);
        chan_send(call->reply, reply);
    }
    leave(call);
}

static Reply call_from(const Replicas *replicas, atomic_int *preferred, Args args) {
    Call *call = malloc(sizeof *call);
    *call = (Call){*replicas, args, preferred, chan_make(Reply, 0), false, 1};
    defer(leave, call);
    Ticker *ticker = ticker_new(replicas->timeout);
    defer(ticker_free, ticker);
    int first = atomic_load(preferred);
    for (int asked = 0;; asked++) {
        atomic_fetch_add(&call->users, 1);
        go_copy(attempt, (Attempt){call, (first + asked) % replicas->count});
        chan(int64_t) tick = asked + 1 < replicas->count ? ticker->c : nullptr;
        Reply reply;
        if (chan_select(on_recv(call->reply, &reply), on_recv(tick, nullptr)) == 0)
            return reply;
    }
}

Reply call_any(const Replicas *replicas, Args args) {
    atomic_int preferred = 0;
    return call_from(replicas, &preferred, args);
}

struct Client {
    Replicas replicas;
    atomic_int preferred;
};

Client *client_new(const Replicas *replicas) {
    Client *c = malloc(sizeof *c);
    *c = (Client){*replicas, 0};
    return c;
}

Reply client_call(Client *c, Args args) {
    return call_from(&c->replicas, &c->preferred, args);
}

void client_free(Client *c) {
    free(c);
}
