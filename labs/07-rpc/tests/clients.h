// What the tests of step 1 share.
#pragma once

#include "gomock.h"
#include "rpc.h"

static inline int add(Args args) {
    return args.a + args.b;
}

static inline int multiply(Args args) {
    return args.a * args.b;
}

typedef struct {
    chan(Request) requests;
    Function *f;
    Args args;
    int result;
    Task *task;
} Client;

static inline void run_client(Client *c) {
    c->result = call(c->requests, c->f, c->args);
}

static inline void start_client(Client *c, chan(Request) requests, Function *f, Args args) {
    *c = (Client){.requests = requests, .f = f, .args = args};
    c->task = task_start(run_client, c);
}

static inline int result_of(Client *c) {
    doing("waiting for call to return the answer for (%d, %d)", c->args.a, c->args.b);
    task_wait(c->task);
    return c->result;
}

static inline void run_serve(void *requests) {
    serve(requests);
}

static inline void end_serve(chan(Request) requests, Task *server) {
    chan_close(requests);
    doing("waiting for serve to return, now that `requests` is closed");
    task_wait(server);
    chan_release(requests);
}
