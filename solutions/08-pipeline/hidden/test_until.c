// Step 3.
#include "stopping.h"

static void run_long(Stream *s) {
    pipeline_until(s->in, s->out, incrementers(), s->size, s->done);
}

TEST(stops_one_of_two, "stopping one pipeline leaves another running", .must_free = true) {
    Stream *stopped = start_stream(run, 2, 2), *other = start_stream(run_long, 2, 2);
    put(stopped, 2);
    put(other, 2);
    expect_results(stopped, 1);
    chan_close(stopped->done);
    expect_stopped(stopped, "after the first of two results");
    chan_close(other->in);
    expect_result(other, 2);
    expect_result(other, 3);
    expect_end(other);
}

TEST(stops_long_chain, "fifty stages end in mid-stream", .schedules = 3, .must_free = true) {
    Stream *s = fill_long_chain(run_long, 50);
    for (int value = 0; value < 5; value++)
        expect_result(s, value + 50);
    chan_close(s->done);
    expect_stopped(s, "after 5 results, with many more inside");
}
