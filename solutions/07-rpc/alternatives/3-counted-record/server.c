// The result goes in a record on the heap, which counts its two owners. A close says that it is
// there.
#include <stdatomic.h>
#include <stdlib.h>

#include "rpc.h"

typedef struct {
    Function *f;
    Args args;
    int result;
    chan(Token) ready;
    atomic_int owners;
} Call;

struct Server {
    chan(Call *) requests;
    chan(Token) quit;
    WaitGroup handlers;
};

static void let_go(Call *c) {
    if (atomic_fetch_sub(&c->owners, 1) == 1) {
        chan_release(c->ready);
        free(c);
    }
}

static void handle(Server *s) {
    for (Call *c; chan_select(on_recv(s->requests, &c), on_recv(s->quit, nullptr)) == 0;) {
        c->result = c->f(c->args);
        chan_close(c->ready);
        let_go(c);
    }
    wg_done(&s->handlers);
}

Server *server_start(int handlers) {
    Server *s = calloc(1, sizeof *s);
    s->requests = chan_make(Call *, 0);
    s->quit = chan_make(Token, 0);
    wg_add(&s->handlers, handlers);
    for (int i = 0; i < handlers; i++)
        go(handle, s);
    return s;
}

static RpcStatus ask(Server *s, Function *f, Args args, chan(int64_t) expired, int *result) {
    Call *c = malloc(sizeof *c);
    *c = (Call){.f = f, .args = args, .ready = chan_make(Token, 0), .owners = 2};
    defer(let_go, c);
    int first =
        chan_select(on_send(s->requests, c), on_recv(s->quit, nullptr), on_recv(expired, nullptr));
    if (first != 0) {
        atomic_fetch_sub(&c->owners, 1);
        return first == 1 ? RPC_STOPPED : RPC_TIMED_OUT;
    }
    if (chan_select(on_recv(c->ready, nullptr), on_recv(expired, nullptr)) == 1)
        return RPC_TIMED_OUT;
    *result = c->result;
    return RPC_OK;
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
    defer(timer_free, timer);
    return ask(s, f, args, timer->c, result);
}
