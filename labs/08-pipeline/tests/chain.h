// The stages that steps 1 and 3 are tested with. Stage n appends the digit n to its value.
#pragma once

#include "ends.h"

constexpr int STAGES = 3;

static MockServer stages[STAGES];
static int handled[STAGES]; // plain memory: a stage's handler may keep state without a lock

static inline int append_digit(int stage, int value) {
    atomically {
        expect(stages[stage].calls.now == 0,
               "handlers[%d] was called while it was running: a stage does one value at a time",
               stage);
    }
    mock_serve(&stages[stage]);
    handled[stage]++;
    return 10 * value + stage + 1;
}

static inline int append_1(int value) {
    return append_digit(0, value);
}

static inline int append_2(int value) {
    return append_digit(1, value);
}

static inline int append_3(int value) {
    return append_digit(2, value);
}

static Handler *const appenders[STAGES] = {append_1, append_2, append_3};

static inline int result_for(Stream *s, int value) {
    for (int digit = 1; digit <= s->size; digit++)
        value = 10 * value + digit;
    return value;
}

static inline void expect_results(Stream *s, int count) {
    for (int i = 0; i < count; i++)
        expect_result(s, result_for(s, s->received));
}

static inline void check_flows(Runner *run) {
    Stream *s = start_stream(run, choose(1, STAGES), 0);
    for (int i = 0, count = choose(0, 2); i < count; i++) {
        put(s, 1);
        expect_results(s, 1);
    }
    chan_close(s->in);
    expect_end(s);
    for (int i = 0; i < s->size; i++)
        expect_eq(handled[i], s->sent, "calls of handlers[%d]", i);
}

// The first value takes the sum of the stages' times, and each later one that of the slowest.
static inline void check_overlaps(Runner *run, int values) {
    for (int i = 0, slow = choose(0, STAGES - 1); i < STAGES; i++)
        stages[i].latency = i == slow ? 2 * SECOND : SECOND;
    int64_t began = time_now();
    Stream *s = start_stream(run, STAGES, values);
    put(s, values);
    chan_close(s->in);
    expect_results(s, values);
    expect_time(time_now() - began, (4 + 2 * (values - 1)) * SECOND,
                "the time for %d values, when stages of 1s, 1s and 2s all work at once", values);
    expect_end(s);
}

static inline void check_pushes_back(Runner *run) {
    int size = choose(1, 2), values = MOST_INSIDE(size) + 1;
    Stream *s = start_stream(run, size, values);
    put(s, values);
    expect_bounded(s, "while nobody receives from `out`");
    chan_close(s->in);
    expect_results(s, values);
    expect_end(s);
}

static inline int increment(int value) {
    return value + 1;
}

static inline int negate(int value) {
    return -value;
}

// As many stages that add one as any test uses.
static inline Handler *const *incrementers(void) {
    static Handler *handlers[100];
    for (int i = 0; i < 100; i++)
        handlers[i] = increment;
    return handlers;
}

// Starts that many such stages, and lets them fill up. Buffers that fit a short chain may not fit.
static inline Stream *fill_long_chain(Runner *run, int size) {
    int values = MOST_INSIDE(size) + 1;
    Stream *s = start_stream(run, size, values);
    put(s, values);
    doing("offering %d values to %d stages", values, size);
    expect_bounded(s, "while nobody receives from `out`");
    return s;
}
