// No standing handlers: a call takes one of the slots, and then starts a goroutine of its own.
#include <stdlib.h>

#include "rpc.h"

struct Server {
    chan(Token) slots, quit;
    Mutex mu;
    bool stopped;
    WaitGroup wg;
};

typedef struct {
    Server *s;
    Request r;
} Job;

static void run(Job *j) {
    int v = j->r.f(j->r.args);
    chan_recv(j->s->slots, nullptr);
    chan_send(j->r.reply, v);
    chan_release(j->r.reply);
    wg_done(&j->s->wg);
}

Server *server_start(int handlers) {
    Server *s = calloc(1, sizeof *s);
    s->slots = chan_make(Token, handlers);
    s->quit = chan_make(Token, 0);
    return s;
}

static RpcStatus ask(Server *s, Function *f, Args args, Timer *t, int *result) {
    int k = chan_select(on_send(s->slots, (Token){}), on_recv(s->quit, nullptr),
                        on_recv(t ? t->c : nullptr, nullptr));
    if (k)
        return k == 1 ? RPC_STOPPED : RPC_TIMED_OUT;
    mutex_lock(&s->mu);
    if (s->stopped) {
        mutex_unlock(&s->mu);
        return RPC_STOPPED;
    }
    wg_add(&s->wg, 1);
    mutex_unlock(&s->mu);
    chan(int) reply = chan_make(int, 1);
    defer(chan_release, reply);
    chan_retain(reply);
    go_copy(run, (Job){s, {f, args, reply}});
    return chan_select(on_recv(reply, result), on_recv(t ? t->c : nullptr, nullptr)) ? RPC_TIMED_OUT
                                                                                     : RPC_OK;
}

RpcStatus server_call(Server *s, Function *f, Args args, int *result) {
    return ask(s, f, args, nullptr, result);
}

void server_stop(Server *s) {
    mutex_lock(&s->mu);
    s->stopped = true;
    mutex_unlock(&s->mu);
    chan_close(s->quit);
    wg_wait(&s->wg);
}

void server_free(Server *s) {
    chan_release(s->slots);
    chan_release(s->quit);
    free(s);
}

RpcStatus server_call_within(Server *s, Function *f, Args args, int64_t timeout, int *result) {
    Timer *t = timer_new(timeout);
    defer(timer_free, t);
    return ask(s, f, args, t, result);
}
