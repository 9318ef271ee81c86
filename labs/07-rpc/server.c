// Steps 2 and 3: a server with several handlers, which can be stopped.
#include <stdlib.h>

#include "rpc.h"
#include "todo.h"

struct Server {
    // TODO (step 2): how calls reach the handlers, how to stop them, and how to wait for them.
};

Server *server_start(int handlers) {
    // TODO (step 2)
    todo("make the server, and start its handlers");
}

RpcStatus server_call(Server *s, Function *f, Args args, int *result) {
    // TODO (step 2)
    todo("hand the call to a handler and wait for its result, unless the server stops first");
}

void server_stop(Server *s) {
    // TODO (step 2)
    todo("tell the handlers and the waiting callers to stop, and wait for the handlers");
}

void server_free(Server *s) {
    // TODO (step 2)
    todo("free the server and its channels");
}

RpcStatus server_call_within(Server *s, Function *f, Args args, int64_t timeout, int *result) {
    // TODO (step 3)
    todo("call as server_call does, but give up when the timeout has passed");
}
