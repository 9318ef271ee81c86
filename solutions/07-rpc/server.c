// Steps 2 and 3: a server with several handlers, which can be stopped.
//
// A reply channel has room for its one value, so a handler never waits for a caller. It has two
// references, the caller's and the request's, so whichever side finishes last frees it.
#include <stdlib.h>

#include "rpc.h"

struct Server {
    chan(Request) requests; // unbuffered, so a request that has been sent is in a handler's hands
    chan(Token) quit;
    WaitGroup handlers;
};

static void handle(Server *s) {
    for (Request r; chan_select(on_recv(s->requests, &r), on_recv(s->quit, nullptr)) == 0;) {
        chan_send(r.reply, r.f(r.args));
        chan_release(r.reply);
    }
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

// Gives up when `expired` delivers, which the nil channel never does.
static RpcStatus ask(Server *s, Function *f, Args args, chan(int64_t) expired, int *result) {
    enum { SENT, STOPPED };
    chan(int) reply = chan_make(int, 1);
    chan_retain(reply); // before the send, after which the handler may release at any moment
    RpcStatus status = RPC_TIMED_OUT;
    int first = chan_select(on_send(s->requests, (Request){f, args, reply}),
                            on_recv(s->quit, nullptr), on_recv(expired, nullptr));
    if (first != SENT)
        chan_release(reply); // no handler will
    if (first == STOPPED)
        status = RPC_STOPPED;
    if (first == SENT && chan_select(on_recv(reply, result), on_recv(expired, nullptr)) == 0)
        status = RPC_OK;
    chan_release(reply);
    return status;
}

RpcStatus server_call(Server *s, Function *f, Args args, int *result) {
    return ask(s, f, args, nullptr, result);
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
    Timer *timer = timer_new(timeout);
    RpcStatus status = ask(s, f, args, timer->c, result);
    timer_free(timer);
    return status;
}
