// Step 1: a request carries the channel for its own reply.
#include "rpc.h"

void serve(chan(Request) requests) {
    for (Request r; chan_recv(requests, &r);)
        chan_send(r.reply, r.f(r.args));
}

int call(chan(Request) requests, Function *f, Args args) {
    chan(int) reply = chan_make(int, 0);
    chan_send(requests, (Request){f, args, reply});
    int result;
    chan_recv(reply, &result);
    chan_release(reply);
    return result;
}
