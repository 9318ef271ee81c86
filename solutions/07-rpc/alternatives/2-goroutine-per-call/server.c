// A dispatcher takes a slot, then a request, and starts a goroutine for it.
#include <stdlib.h>

#include "rpc.h"

struct Server {
    chan(Request) requests;
    chan(Token) slots;
    chan(Token) quit;
    WaitGroup goroutines;
};

typedef struct {
    Server *server;
    Request request;
} Assignment;

static void run(Assignment *a) {
    chan_send(a->request.reply, a->request.f(a->request.args));
    chan_recv(a->server->slots, nullptr);
    wg_done(&a->server->goroutines);
}

static void dispatch(Server *s) {
    Assignment a = {.server = s};
    while (chan_select(on_send(s->slots, (Token){}), on_recv(s->quit, nullptr)) == 0 &&
           chan_select(on_recv(s->requests, &a.request), on_recv(s->quit, nullptr)) == 0) {
        wg_add(&s->goroutines, 1);
        go_copy(run, a);
    }
    wg_done(&s->goroutines);
}

Server *server_start(int handlers) {
    Server *s = malloc(sizeof *s);
    *s = (Server){chan_make(Request, 0), chan_make(Token, handlers), chan_make(Token, 0), {}};
    wg_add(&s->goroutines, 1);
    go(dispatch, s);
    return s;
}

RpcStatus server_call(Server *s, Function *f, Args args, int *result) {
    Request r = {f, args, chan_make(int, 1)};
    RpcStatus status = RPC_STOPPED;
    if (chan_select(on_recv(s->quit, nullptr), on_send(s->requests, r)) == 1) {
        chan_recv(r.reply, result);
        status = RPC_OK;
    }
    chan_release(r.reply);
    return status;
}

void server_stop(Server *s) {
    chan_close(s->quit);
    wg_wait(&s->goroutines);
}

void server_free(Server *s) {
    chan_release(s->requests);
    chan_release(s->slots);
    chan_release(s->quit);
    free(s);
}
