// The two ends of a stream. The test plays the producer, on `in`, and the consumer, on `out`.
#pragma once

#include "gomock.h"
#include "pipeline.h"

typedef struct {
    chan(int) in;
    chan(int) out;
    chan(Token) done; // for step 3
    int size;         // stages, or workers
    int sent, received;
    Task *task;
} Stream;

// Calls the function under test.
typedef void Runner(Stream *s);

static inline Stream *start_stream(Runner *run, int size, int in_buffer) {
    static Stream streams[2];
    static int count;
    Stream *s = &streams[count++];
    *s = (Stream){.in = chan_make(int, in_buffer),
                  .out = chan_make(int, 0),
                  .done = chan_make(Token, 0),
                  .size = size};
    s->task = task_start(run, s);
    return s;
}

// The values sent are 0, 1, 2 and so on.
static inline void put(Stream *s, int count) {
    for (int i = 0; i < count; i++, s->sent++) {
        doing("sending value %d on `in`", s->sent);
        chan_send(s->in, s->sent);
    }
}

// Expects the result for the next value that is due.
static inline void expect_result(Stream *s, int expected) {
    doing("waiting for the result for value %d on `out`", s->received);
    int result;
    expect(chan_recv(s->out, &result), "`out` is closed, but the result for value %d has not come",
           s->received);
    expect_eq(result, expected, "the next result on `out`, which should be that for value %d",
              s->received);
    doing("looking at what goes on inside, after the result for value %d", s->received);
    s->received++;
}

static inline void settle(void) {
    expect(wait_blocked(), "a goroutine spins: one that has to wait must block");
    expect(timers_running() == 0, "a timer is running: one that has to wait must block, not poll");
}

static inline void expect_bounded(Stream *s, const char *when) {
    settle();
    expect_le(s->sent - chan_len(s->in) - s->received, MOST_INSIDE(s->size),
              "values taken from `in` but not delivered, %s", when);
}

static Stream *lasting;

static inline void pass_one(int value) {
    doing("passing one of thousands of values from `in` to `out`");
    chan_send(lasting->in, 0);
    expect(chan_recv(lasting->out, nullptr), "`out` is closed, but `in` is still open");
}

static inline void release_stream(Stream *s) {
    chan_release(s->in);
    chan_release(s->out);
    chan_release(s->done);
}

// Call it after closing `in` and receiving all that is due.
static inline void expect_end(Stream *s) {
    doing("waiting for `out` to be closed, now that `in` is closed and every result has come");
    int extra;
    expect(!chan_recv(s->out, &extra), "every result had come, but `out` gave another: %d", extra);
    doing("waiting for the function to return, now that it has closed `out`");
    task_wait(s->task);
    expect(chan_select(on_recv(s->done, nullptr), on_default) == 1,
           "`done` was closed, which is for the caller to do");
    release_stream(s);
}

static inline void check_keeps_nothing(Runner *run) {
    lasting = start_stream(run, 2, 0);
    expect_steady_memory(pass_one, "values");
    chan_close(lasting->in);
    expect_end(lasting);
}
