// A goroutine delivers each reply, so a slow caller does not hold up the next function.
#include "rpc.h"

typedef struct {
    chan(int) to;
    int result;
    WaitGroup *undelivered;
} Reply;

static void deliver(Reply *reply) {
    chan_send(reply->to, reply->result);
    wg_done(reply->undelivered);
}

void serve(chan(Request) requests) {
    WaitGroup undelivered = {};
    Request r;
    while (chan_recv(requests, &r)) {
        wg_add(&undelivered, 1);
        go_copy(deliver, (Reply){r.reply, r.f(r.args), &undelivered});
    }
    wg_wait(&undelivered);
}

int call(chan(Request) requests, Function *f, Args args) {
    Request r = {.f = f, .args = args, .reply = chan_make(int, 1)};
    chan_send(requests, r);
    int result;
    chan_recv(r.reply, &result);
    chan_release(r.reply);
    return result;
}
