// Step 2.
#include "workers.h"

TEST(fan_uneven, "values of any cost come out in order", .schedules = 200, .must_free = true) {
    for (int value = 0; value < 7; value++)
        costs[value].latency = one_of(MILLISECOND, 0, MINUTE);
    Stream *s = start_stream(run, choose(1, 5), 7);
    put(s, 7);
    finish(s);
}

static int triple(int value) {
    return 3 * value - 3;
}

static void run_triple(Stream *s) {
    fan_out(s->in, s->out, triple, s->size);
}

TEST(two_fans, "a stage that is stuck does not hold up another") {
    static Gate gate;
    costs[0].gate = &gate;
    Stream *stuck = start_stream(run, 1, 1), *other = start_stream(run_triple, 2, 2);
    put(stuck, 1);
    put(other, 2);
    chan_close(other->in);
    expect_result(other, -3);
    expect_result(other, 0);
    expect_end(other);
    gate_open(&gate);
    finish(stuck);
}
