// Step 2 and no more. The channel has one slot, and a reply that finds it full is dropped.
#include <stdlib.h>

#include "replicated.h"
#include "todo.h"

typedef struct {
    Replicas replicas;
    int server;
    Args args;
    chan(Reply) replies;
} Attempt;

static void attempt(Attempt *a) {
    Reply reply = a->replicas.call_one(a->replicas.context, a->server, a->args);
    chan_select(on_send(a->replies, reply), on_default);
    chan_release(a->replies);
}

Reply call_any(const Replicas *replicas, Args args) {
    chan(Reply) replies = chan_make(Reply, 1);
    Reply reply;
    bool answered = false;
    for (int i = 0; i < replicas->count && !answered; i++) {
        chan_retain(replies);
        go_copy(attempt, (Attempt){*replicas, i, args, replies});
        Timer *timer = timer_new(replicas->timeout);
        answered = chan_select(on_recv(replies, &reply), on_recv(timer->c, nullptr)) == 0;
        timer_free(timer);
    }
    if (!answered)
        chan_recv(replies, &reply);
    chan_release(replies);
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
