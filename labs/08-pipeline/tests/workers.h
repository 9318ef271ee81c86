// The handler that step 2 is tested with. Each value has a cost of its own.
#pragma once

#include "ends.h"

constexpr int MOST_VALUES = 1000;

static struct {
    int64_t latency;
    Gate *gate;
} costs[MOST_VALUES];
static Gauge running;

// Not rising, so that sorting the results does not put them in order. 0 and -1 are among them.
static inline int result_for(int value) {
    return value % 2 ? -value : value;
}

static inline int convert(int value) {
    expect(value >= 0 && value < MOST_VALUES, "the handler was given %d, which nobody sent", value);
    gauge_enter(&running);
    mock_serve(&(MockServer){.latency = costs[value].latency, .gate = costs[value].gate});
    gauge_leave(&running);
    return result_for(value);
}

static inline void run(Stream *s) {
    fan_out(s->in, s->out, convert, s->size);
}

static inline void expect_results(Stream *s, int count) {
    for (int i = 0; i < count; i++)
        expect_result(s, result_for(s->received));
}

static inline void finish(Stream *s) {
    chan_close(s->in);
    expect_results(s, s->sent - s->received);
    expect_end(s);
    atomically {
        expect_eq(running.total, s->sent, "calls of the handler, for %d values", s->sent);
        expect_le(running.peak, s->size, "the most calls of the handler that ran at once");
    }
}
