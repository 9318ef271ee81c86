// Step 1.
#include "chain.h"

static void run_appenders(Stream *s) {
    pipeline(s->in, s->out, appenders, s->size);
}

static void run_mixed(Stream *s) {
    Handler *handlers[] = {increment, negate, increment, increment};
    pipeline(s->in, s->out, handlers, s->size);
}

TEST(two_pipelines, "a pipeline that is stuck does not hold up another", .must_free = true) {
    Stream *stuck = start_stream(run_appenders, 2, 1), *other = start_stream(run_mixed, 4, 3);
    put(stuck, 1);
    put(other, 3);
    chan_close(other->in);
    for (int value = 0; value < 3; value++)
        expect_result(other, 1 - value);
    expect_end(other);
    chan_close(stuck->in);
    expect_results(stuck, 1);
    expect_end(stuck);
}

static void run_long(Stream *s) {
    pipeline(s->in, s->out, incrementers(), s->size);
}

TEST(many_stages, "a pipeline may have a hundred stages", .schedules = 4, .must_free = true) {
    Stream *s = start_stream(run_long, 100, 2);
    put(s, 2);
    chan_close(s->in);
    expect_result(s, 100);
    expect_result(s, 101);
    expect_end(s);
}

TEST(long_chain_bounded, "the bound on the values inside holds for thirty stages", .schedules = 2) {
    Stream *s = fill_long_chain(run_long, 30);
    chan_close(s->in);
    for (int value = 0; value < s->sent; value++)
        expect_result(s, value + 30);
    expect_end(s);
}
