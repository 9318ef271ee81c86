// Callers with a timeout, for step 3.
#pragma once

#include "callers.h"

static inline void call_hastily(Caller *c) {
    int64_t began = time_now();
    c->status = server_call_within(c->server, work, args_of(c), c->timeout, &c->result);
    c->took = time_now() - began;
}

static inline Caller *start_timed_call(int number, Server *s, int64_t latency, int64_t timeout) {
    Caller *c = new_caller(number, s, latency);
    c->timeout = timeout;
    c->task = task_start(call_hastily, c);
    return c;
}

static inline void expect_timeout(Caller *c, const char *which) {
    expect_status(c, RPC_TIMED_OUT, which);
    expect_time(c->took, c->timeout, "the time taken to give up, by %s", which);
}

// For a call whose result and timeout may fall due together.
static inline void expect_either(Caller *c, const char *which) {
    if (await_call(c, which) == RPC_OK)
        expect_status(c, RPC_OK, which);
    else
        expect_timeout(c, which);
    expect_time_le(c->took, c->timeout, "the time taken by %s", which);
}
