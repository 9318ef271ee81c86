// Step 2: a server with several handlers, which can be stopped.
#include <stdlib.h>

#include "rpc.h"
#include "todo.h"

struct Server {
    chan(Request) requests; // unbuffered, so a request that has been sent is in a handler's hands
    chan(Token) quit;
    WaitGroup handlers;
};

static void handle(Server *s) {
    for (Request r; chan_select(on_recv(s->requests, &r), on_recv(s->quit, nullptr)) == 0;)
        chan_send(r.reply, r.f(r.args));
    wg_done(&s->handlers);
}

Server *server_start(int handlers) {
    Server *s = calloc(1, sizeof *s);
    s->requests = chan_make(Request, 0);
    s->quit = chan_make(Token, 0);
    wg_add(&s->handlers, handlers);
    for (int i = 0; i < handlers; i++)
        go(handle, s);
    return s;
}

RpcStatus server_call(Server *s, Function *f, Args args, int *result) {
    Request r = {f, args, chan_make(int, 0)};
    bool taken = chan_select(on_send(s->requests, r), on_recv(s->quit, nullptr)) == 0;
    if (taken)
        chan_recv(r.reply, result);
    chan_release(r.reply);
    return taken ? RPC_OK : RPC_STOPPED;
}

void server_stop(Server *s) {
    chan_close(s->quit);
    wg_wait(&s->handlers);
}

void server_free(Server *s) {
    chan_release(s->requests);
    chan_release(s->quit);
    free(s);
}

RpcStatus server_call_within(Server *s, Function *f, Args args, int64_t timeout, int *result) {
    // TODO (step 3)
    todo("call as server_call does, but give up when the timeout has passed");
}
