// Mocks that many tests need. None of them orders the solution's goroutines or races itself.
// Each is ready when zeroed. Read their fields inside `atomically`, or after wait_blocked.
#pragma once

#include "gotest.h"

#pragma GCC visibility push(default)

// Counts calls in flight.
typedef struct {
    int now, peak, total;
} Gauge;

int gauge_enter(Gauge *gauge) CHANLAB_NAME(gauge_enter); // returns how many are now inside
void gauge_leave(Gauge *gauge) CHANLAB_NAME(gauge_leave);

// Records what happened, in order. What `what` and `who` mean is up to the test.
typedef struct {
    int what, who;
    int64_t time; // since the test began
} LogEntry;

typedef struct {
    int count;
    LogEntry *entries;
} EventLog;

#define LOG_ANY INT32_MIN // matches every `what` or `who`

void log_add(EventLog *log, int what, int who) CHANLAB_NAME(log_add);
int log_count(EventLog *log, int what, int who) CHANLAB_NAME(log_count);
int log_find(EventLog *log, int what, int who) CHANLAB_NAME(log_find); // first index, or -1

// Holds back all who come to it until it is opened.
typedef struct {
    int waiting;
    bool open;
    struct chanlab_waiter *queue;
} Gate;

void gate_pass(Gate *gate) CHANLAB_NAME(gate_pass);
void gate_open(Gate *gate) CHANLAB_NAME(gate_open);

// A server that is slow, fails, or hangs. Set the first three fields.
typedef struct {
    int64_t latency; // of each call
    int failures;    // this many calls fail, the first ones; ALWAYS for all
    Gate *gate;      // if set, each call passes it first
    Gauge calls;
} MockServer;

#define ALWAYS INT32_MAX

// Takes the server's time and returns whether the call succeeded.
bool mock_serve(MockServer *server) CHANLAB_NAME(mock_serve);

#pragma GCC visibility pop
