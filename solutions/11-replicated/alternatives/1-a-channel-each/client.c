// Each server replies on its own channel, and the select grows by a case at each tick.
#include <stdlib.h>

#include "replicated.h"
#include "todo.h"

typedef struct {
    Replicas replicas;
    int server;
    Args args;
    chan(Reply) reply;
} Attempt;

static void attempt(Attempt *a) {
    chan_send(a->reply, a->replicas.call_one(a->replicas.context, a->server, a->args));
}

Reply call_any(const Replicas *replicas, Args args) {
    Ticker *ticker = ticker_new(replicas->timeout);
    defer(ticker_free, ticker);
    SelectCase *cases = calloc(replicas->count + 1, sizeof *cases);
    defer(free, cases);
    Reply reply;
    int asked = 0;
    do {
        chan(Reply) c = chan_make(Reply, 1);
        go_copy(attempt, (Attempt){*replicas, asked, args, c});
        cases[++asked] = on_recv(c, &reply);
        chan(int64_t) tick = asked < replicas->count ? ticker->c : nullptr;
        cases[0] = on_recv(tick, nullptr);
    } while (chan_select_array(cases, asked + 1) == 0);
    return reply;
}

struct Client {
    // TODO (step 3): what a client remembers from one call to the next.
};

Client *client_new(const Replicas *replicas) {
    // TODO (step 3)
    todo("make a client that has its own copy of *replicas and prefers server 0");
}

Reply client_call(Client *c, Args args) {
    // TODO (step 3)
    todo("do as call_any does, starting from the preferred server, and remember who answered");
}

void client_free(Client *c) {
    // TODO (step 3)
    todo("free the client");
}
