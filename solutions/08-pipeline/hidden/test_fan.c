// Step 2.
#include "workers.h"

TEST(fan_uneven, "values of any cost come out in order", .must_free = true) {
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

TEST(wide_fan, "two hundred workers all work, and the bound holds for them too", .schedules = 2) {
    constexpr int WORKERS = 200, VALUES = MOST_INSIDE(WORKERS) + 1;
    static Gate first, others;
    for (int value = 0; value < WORKERS; value++)
        costs[value].gate = value == 0 ? &first : &others;
    Stream *s = start_stream(run, WORKERS, VALUES);
    put(s, VALUES);
    doing("offering %d values to %d workers, whose calls are all slow", VALUES, WORKERS);
    settle();
    expect_eq(running.now, WORKERS, "calls running at once");
    doing("letting all the calls finish but that for value 0");
    gate_open(&others);
    expect_bounded(s, "while value 0 is slow");
    gate_open(&first);
    finish(s);
}
