// Step 1: a request carries the channel for its own reply. No locks in this file.
#include "rpc.h"
#include "todo.h"

void serve(chan(Request) requests) {
    // TODO
    todo("receive each request, run its function, and send the result where the request says");
}

int call(chan(Request) requests, Function *f, Args args) {
    // TODO
    todo("send a request that says where to reply, and wait for the reply");
}
