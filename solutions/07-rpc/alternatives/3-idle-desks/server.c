// The channels travel the other way: an idle handler offers its own to whichever caller comes.
#include <stdlib.h>

#include "rpc.h"

typedef struct {
    chan(Request) in;
    chan(int) out;
    chan(Token) gone;
} Desk;

struct Server {
    chan(Desk) idle;
    chan(Token) quit;
    WaitGroup wg;
};

static void handler(Server *s) {
    Desk d = {chan_make(Request, 0), chan_make(int, 0), chan_make(Token, 1)};
    while (chan_select(on_send(s->idle, d), on_recv(s->quit, nullptr)) == 0) {
        Request r;
        chan_recv(d.in, &r);
        int v = r.f(r.args);
        chan_select(on_send(d.out, v), on_recv(d.gone, nullptr));
    }
    chan_release(d.in);
    chan_release(d.out);
    chan_release(d.gone);
    wg_done(&s->wg);
}

Server *server_start(int handlers) {
    Server *s = calloc(1, sizeof *s);
    s->idle = chan_make(Desk, 0);
    s->quit = chan_make(Token, 0);
    wg_add(&s->wg, handlers);
    for (int i = 0; i < handlers; i++)
        go(handler, s);
    return s;
}

static RpcStatus ask(Server *s, Function *f, Args args, Timer *t, int *result) {
    Desk d;
    int k = chan_select(on_recv(s->idle, &d), on_recv(s->quit, nullptr),
                        on_recv(t ? t->c : nullptr, nullptr));
    if (k)
        return k == 1 ? RPC_STOPPED : RPC_TIMED_OUT;
    chan_send(d.in, (Request){f, args, nullptr});
    if (!chan_select(on_recv(d.out, result), on_recv(t ? t->c : nullptr, nullptr)))
        return RPC_OK;
    chan_send(d.gone, (Token){});
    return RPC_TIMED_OUT;
}

RpcStatus server_call(Server *s, Function *f, Args args, int *result) {
    return ask(s, f, args, nullptr, result);
}

void server_stop(Server *s) {
    chan_close(s->quit);
    wg_wait(&s->wg);
}

void server_free(Server *s) {
    chan_release(s->idle);
    chan_release(s->quit);
    free(s);
}

RpcStatus server_call_within(Server *s, Function *f, Args args, int64_t timeout, int *result) {
    Timer *t = timer_new(timeout);
    defer(timer_free, t);
    return ask(s, f, args, t, result);
}
