// A client that does not let one slow server make it slow.
#include <stdlib.h>

#include "replicated.h"

typedef struct {
    int server;
    Reply reply;
} Answer;

// An attempt may outlive its call and its client, so it points into neither.
typedef struct {
    Replicas replicas;
    int server;
    Args args;
    chan(Answer) answers; // the attempt owns one reference
} Attempt;

static void attempt(Attempt *a) {
    Reply reply = a->replicas.call_one(a->replicas.context, a->server, a->args);
    chan_send(a->answers, (Answer){a->server, reply});
    chan_release(a->answers);
}

static Answer first_answer(const Replicas *replicas, int first, Args args) {
    // Every server has a slot, so a late one need not wait for a receiver who has gone.
    chan(Answer) answers = chan_make(Answer, replicas->count);
    Timer *timer = timer_new(replicas->timeout);
    Answer answer;
    for (int i = 0; i < replicas->count; i++) {
        chan_retain(answers);
        go_copy(attempt, (Attempt){*replicas, (first + i) % replicas->count, args, answers});
        if (chan_select(on_recv(answers, &answer), on_recv(timer->c, nullptr)) == 0)
            goto answered;
        timer_reset(timer, replicas->timeout);
    }
    chan_recv(answers, &answer); // nobody is left to ask
answered:
    timer_free(timer);
    chan_release(answers);
    return answer;
}

Reply call_any(const Replicas *replicas, Args args) {
    return first_answer(replicas, 0, args).reply;
}

struct Client {
    Replicas replicas; // never changes

    Mutex mu; // never held while waiting for a server
    int preferred;
};

Client *client_new(const Replicas *replicas) {
    Client *c = calloc(1, sizeof *c);
    c->replicas = *replicas;
    return c;
}

Reply client_call(Client *c, Args args) {
    mutex_lock(&c->mu);
    int first = c->preferred;
    mutex_unlock(&c->mu);

    Answer answer = first_answer(&c->replicas, first, args);

    mutex_lock(&c->mu);
    c->preferred = answer.server;
    mutex_unlock(&c->mu);
    return answer.reply;
}

void client_free(Client *c) {
    free(c);
}
