// Every attempt starts at once and waits for its turn, unless `over` is closed first.
#include <stdlib.h>

#include "replicated.h"
#include "todo.h"

typedef struct {
    Replicas replicas;
    int server;
    Args args;
    chan(Reply) replies;
    chan(Token) over;
} Attempt;

static void attempt(Attempt *a) {
    Timer *turn = timer_new(a->server * a->replicas.timeout);
    bool wanted = chan_select(on_recv(turn->c, nullptr), on_recv(a->over, nullptr)) == 0;
    timer_free(turn);
    if (wanted) {
        Reply reply = a->replicas.call_one(a->replicas.context, a->server, a->args);
        chan_select(on_send(a->replies, reply), on_recv(a->over, nullptr));
    }
    chan_release(a->replies);
    chan_release(a->over);
}

Reply call_any(const Replicas *replicas, Args args) {
    chan(Reply) replies = chan_make(Reply, 0);
    chan(Token) over = chan_make(Token, 0);
    for (int i = 0; i < replicas->count; i++) {
        chan_retain(replies);
        chan_retain(over);
        go_copy(attempt, (Attempt){*replicas, i, args, replies, over});
    }
    Reply reply;
    chan_recv(replies, &reply);
    chan_close(over);
    chan_release(replies);
    chan_release(over);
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
