// What the tests of step 3 share.
#pragma once

#include "chain.h"

static inline void run(Stream *s) {
    pipeline_until(s->in, s->out, appenders, s->size, s->done);
}

// Call it after closing `done`. `state` says where that found the stages.
static inline void expect_stopped(Stream *s, const char *state) {
    doing("waiting for pipeline_until to return: `done` was closed %s", state);
    task_wait(s->task);
    atomically {
        for (int i = 0; i < STAGES; i++)
            expect(stages[i].calls.now == 0, "pipeline_until returned while handlers[%d] ran", i);
    }
    bool open = true;
    chan_select(on_recv_ok(s->out, nullptr, &open), on_default);
    expect(!open, "pipeline_until returned without closing `out`");
    // The producer is free to go on, and it is the one to close `in`.
    while (chan_len(s->in) > 0)
        chan_recv(s->in, nullptr);
    expect(chan_select(on_recv(s->in, nullptr), on_default) == 1,
           "`in` was closed, which is for its sender to do");
    release_stream(s);
}
