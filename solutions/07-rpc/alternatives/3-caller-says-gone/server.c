// No buffer: the caller closes a second channel as it leaves, and the handler, which always hears
// of that, frees both.
#include <stdlib.h>

#include "rpc.h"

typedef struct {
    Request request;
    chan(Token) gone;
} Call;

struct Server {
    chan(Call) requests;
    chan(Token) quit;
    WaitGroup handlers;
};

static void discard(Call c) {
    chan_release(c.request.reply);
    chan_release(c.gone);
}

static void handle(Server *s) {
    for (Call c; chan_select(on_recv(s->requests, &c), on_recv(s->quit, nullptr)) == 0;) {
        chan_select(on_send(c.request.reply, c.request.f(c.request.args)),
                    on_recv(c.gone, nullptr));
        chan_recv(c.gone, nullptr);
        discard(c);
    }
    wg_done(&s->handlers);
}

Server *server_start(int handlers) {
    Server *s = calloc(1, sizeof *s);
    s->requests = chan_make(Call, 0);
    s->quit = chan_make(Token, 0);
    wg_add(&s->handlers, handlers);
    for (int i = 0; i < handlers; i++)
        go(handle, s);
    return s;
}

static RpcStatus ask(Server *s, Function *f, Args args, chan(int64_t) expired, int *result) {
    Call c = {{f, args, chan_make(int, 0)}, chan_make(Token, 0)};
    int first =
        chan_select(on_send(s->requests, c), on_recv(s->quit, nullptr), on_recv(expired, nullptr));
    if (first != 0) {
        discard(c);
        return first == 1 ? RPC_STOPPED : RPC_TIMED_OUT;
    }
    int second = chan_select(on_recv(c.request.reply, result), on_recv(expired, nullptr));
    chan_close(c.gone);
    return second == 0 ? RPC_OK : RPC_TIMED_OUT;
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
