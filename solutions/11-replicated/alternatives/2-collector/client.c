// No buffer and no counted references: a collector takes the late replies, and then frees.
#include <stdlib.h>

#include "replicated.h"
#include "todo.h"

typedef struct {
    Replicas replicas;
    Args args;
    chan(Reply) replies;
    int asked;
} Call;

typedef struct {
    Call *call;
    int server;
} Attempt;

static void attempt(Attempt *a) {
    Call *call = a->call;
    Reply reply = call->replicas.call_one(call->replicas.context, a->server, call->args);
    chan_send(call->replies, reply);
}

static void collect(Call *call) {
    for (int i = 1; i < call->asked; i++)
        chan_recv(call->replies, nullptr);
    chan_release(call->replies);
    free(call);
}

Reply call_any(const Replicas *replicas, Args args) {
    Call *call = malloc(sizeof *call);
    *call = (Call){*replicas, args, chan_make(Reply, 0)};
    Ticker *ticker = ticker_new(replicas->timeout);
    chan(int64_t) tick = ticker->c;
    Reply reply;
    do {
        go_copy(attempt, (Attempt){call, call->asked++});
        if (call->asked == replicas->count)
            tick = nullptr;
    } while (chan_select(on_recv(call->replies, &reply), on_recv(tick, nullptr)) == 1);
    ticker_free(ticker);
    go(collect, call);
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
