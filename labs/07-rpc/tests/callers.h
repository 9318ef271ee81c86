// The callers that steps 2 and 3 are tested with. Each has a number, and makes one call.
#pragma once

#include "gomock.h"
#include "rpc.h"

constexpr int CALLERS = 500, UNTOUCHED = -777;

typedef struct {
    Server *server;
    int64_t timeout; // for step 3
    MockServer cost; // of its function
    Gate gate;
    bool ran; // plain memory, so reading it checks that the solution waited for the function
    Task *task;
    RpcStatus status;
    int result;
    int64_t took;
} Caller;

static Caller callers[CALLERS];
static Gauge running;

static inline int number_of(const Caller *c) {
    return (int)(c - callers);
}

// Caller n's function returns 10 * n - 10, so that -10 and 0 are among the results.
static inline Args args_of(const Caller *c) {
    return (Args){number_of(c), -10};
}

static inline int work(Args args) {
    Caller *c = &callers[args.a];
    gauge_enter(&running);
    mock_serve(&c->cost);
    c->ran = true;
    gauge_leave(&running);
    return 10 * args.a + args.b;
}

static inline Caller *new_caller(int number, Server *s, int64_t latency) {
    callers[number] = (Caller){.server = s, .cost.latency = latency, .result = UNTOUCHED};
    return &callers[number];
}

static inline void call_patiently(Caller *c) {
    int64_t began = time_now();
    c->status = server_call(c->server, work, args_of(c), &c->result);
    c->took = time_now() - began;
}

static inline Caller *start_call(int number, Server *s, int64_t latency) {
    Caller *c = new_caller(number, s, latency);
    c->task = task_start(call_patiently, c);
    return c;
}

// Its function does not return until the test opens the caller's gate.
static inline Caller *start_held_call(int number, Server *s) {
    Caller *c = new_caller(number, s, 0);
    c->cost.gate = &c->gate;
    c->task = task_start(call_patiently, c);
    return c;
}

static inline void settle(void) {
    expect(wait_blocked(), "a goroutine spins: one that has to wait must block");
}

static inline const char *status_name(RpcStatus status) {
    static const char *const names[] = {"RPC_OK", "RPC_STOPPED", "RPC_TIMED_OUT"};
    return status <= RPC_TIMED_OUT ? names[status] : "no RpcStatus";
}

static inline int times_run(Caller *c) {
    int times = 0;
    atomically {
        times = c->cost.calls.total;
    }
    return times;
}

static inline RpcStatus await_call(Caller *c, const char *which) {
    doing("waiting for %s to return", which);
    task_wait(c->task);
    return c->status;
}

// `which` describes the call, as in "a call that is waiting for a handler".
static inline void expect_status(Caller *c, RpcStatus status, const char *which) {
    expect_str(status_name(await_call(c, which)), status_name(status), "the status of %s", which);
    if (status == RPC_OK) {
        expect_eq(c->result, 10 * number_of(c) - 10, "the result of %s", which);
        expect_eq(times_run(c), 1, "times that the function ran, for %s", which);
    } else {
        expect(c->result == UNTOUCHED, "%s returned %s, but changed *result to %d", which,
               status_name(status), c->result);
    }
    if (status == RPC_STOPPED)
        expect_eq(times_run(c), 0, "times that the function ran, for a call told RPC_STOPPED");
}

static inline void stop(Server *s) {
    doing("in server_stop, with every function able to finish");
    server_stop(s);
    atomically {
        expect_eq(running.now, 0, "functions still running when server_stop returns");
    }
}

static inline void stop_and_free(Server *s) {
    stop(s);
    doing("freeing the server");
    server_free(s);
}
