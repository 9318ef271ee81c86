// Starts a goroutine for every server at once, each asleep until its turn. The first reply closes
// a channel, which sends the sleepers home. The call's state is one struct with a count of users,
// and a goroutine owns the client's preference.
#include <stdlib.h>

#include "replicated.h"

typedef struct {
    Replicas replicas;
    Args args;
    int first;
    chan(Token) decided;
    WaitGroup sleepers;

    Mutex mu;
    int users, winner;
    Reply reply;
} Call;

typedef struct {
    Call *call;
    int turn;
} Attempt;

static void let_go(Call *call) {
    mutex_lock(&call->mu);
    bool last = --call->users == 0;
    mutex_unlock(&call->mu);
    if (last) {
        chan_release(call->decided);
        free(call);
    }
}

static void attempt(Attempt *a) {
    Call *call = a->call;
    defer(let_go, call);
    Timer *t = timer_new(a->turn * call->replicas.timeout);
    bool needed = chan_select(on_recv(t->c, nullptr), on_recv(call->decided, nullptr)) == 0;
    timer_free(t);
    wg_done(&call->sleepers);
    if (!needed)
        return;
    int server = (call->first + a->turn) % call->replicas.count;
    Reply reply = call->replicas.call_one(call->replicas.context, server, call->args);
    mutex_lock(&call->mu);
    if (call->winner < 0) {
        call->winner = server;
        call->reply = reply;
        chan_close(call->decided);
    }
    mutex_unlock(&call->mu);
}

static Reply ask(const Replicas *replicas, Args args, int *server) {
    Call *call = malloc(sizeof *call);
    *call = (Call){*replicas,   args, *server, chan_make(Token, 0), .users = replicas->count + 1,
                   .winner = -1};
    wg_add(&call->sleepers, replicas->count);
    for (int turn = 0; turn < replicas->count; turn++)
        go_copy(attempt, (Attempt){call, turn});
    chan_recv(call->decided, nullptr);
    wg_wait(&call->sleepers); // so that no timer outlives the call
    *server = call->winner;
    Reply reply = call->reply;
    let_go(call);
    return reply;
}

Reply call_any(const Replicas *replicas, Args args) {
    return ask(replicas, args, &(int){0});
}

struct Client {
    Replicas replicas;
    chan(int) get;
    chan(int) set;
    chan(Token) quit;
};

static void remember(Client *c) {
    int preferred = 0;
    while (chan_select(on_recv(c->quit, nullptr), on_send(c->get, preferred),
                       on_recv(c->set, &preferred)) != 0) {
    }
}

Client *client_new(const Replicas *replicas) {
    Client *c = malloc(sizeof *c);
    *c = (Client){*replicas, chan_make(int, 0), chan_make(int, 0), chan_make(Token, 0)};
    go(remember, c);
    return c;
}

Reply client_call(Client *c, Args args) {
    int server;
    chan_recv(c->get, &server);
    Reply reply = ask(&c->replicas, args, &server);
    chan_send(c->set, server);
    return reply;
}

void client_free(Client *c) {
    chan_send(c->quit, (Token){});
    chan_release(c->get);
    chan_release(c->set);
    chan_release(c->quit);
    free(c);
}
