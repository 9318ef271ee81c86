// A client that does not let one slow server make it slow. All three steps edit this file.
#include <stdlib.h>

#include "replicated.h"
#include "todo.h"

Reply call_any(const Replicas *replicas, Args args) {
    // TODO (step 1): ask one more server after each timeout, and return the first reply.
    // TODO (step 2): leave no timer, goroutine or memory behind.
    todo("ask the servers one after another, a timeout apart, and return the first reply");
}

struct Client {
    // TODO (step 3): what a client remembers from one call to the next.
};

Client *client_new(const Replicas *replicas) {
    // TODO (step 3)
    todo("make a client that has its own copy of *replicas and prefers server 0");
}

Reply client_call(Client *c, Args args) {
    // TODO (step 3)
    todo("do as call_any does, starting from the preferred server, and remember who answered");
}

void client_free(Client *c) {
    // TODO (step 3)
    todo("free the client");
}
