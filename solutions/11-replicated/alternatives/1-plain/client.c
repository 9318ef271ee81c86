// Step 1 and no more: it fails over, but strands the losers and frees nothing.
#include <stdlib.h>

#include "replicated.h"
#include "todo.h"

typedef struct {
    const Replicas *replicas;
    int server;
    Args args;
    chan(Reply) replies;
} Attempt;

static void attempt(Attempt *a) {
    chan_send(a->replies, a->replicas->call_one(a->replicas->context, a->server, a->args));
}

Reply call_any(const Replicas *replicas, Args args) {
    chan(Reply) replies = chan_make(Reply, 0);
    Reply reply;
    for (int i = 0; i < replicas->count; i++) {
        go_copy(attempt, (Attempt){replicas, i, args, replies});
        Timer *timer = timer_new(replicas->timeout);
        if (chan_select(on_recv(replies, &reply), on_recv(timer->c, nullptr)) == 0)
            return reply;
    }
    chan_recv(replies, &reply);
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
