// Step 2.
#include "workers.h"

TEST(fan_flows, "each result comes without waiting for more input", .must_free = true) {
    Stream *s = start_stream(run, choose(1, 3), 0);
    for (int i = 0, count = choose(0, 2); i < count; i++) {
        put(s, 1);
        expect_results(s, 1);
    }
    settle();
    finish(s);
}

TEST(fan_keeps_order, "the workers overlap, and a quick value does not overtake a slow one") {
    int workers = choose(2, 3);
    for (int value = 0; value < workers; value++)
        costs[value].latency = (workers - value) * SECOND;
    int64_t began = time_now();
    Stream *s = start_stream(run, workers, workers);
    put(s, workers);
    expect_results(s, workers);
    expect_time(time_now() - began, workers * SECOND,
                "the time for %d values on %d workers, which is that of the slowest", workers,
                workers);
    finish(s);
}

TEST(fan_slides, "a result is passed on, and the next value started, while others still run") {
    static Gate gate;
    Stream *s = start_stream(run, 2, 4);
    for (int value = 1; value < 4; value++)
        costs[value].gate = &gate;
    put(s, 4);
    int64_t began = time_now();
    expect_results(s, 1);
    settle();
    expect_eq(running.now, 2, "calls running on 2 workers, with value 0 delivered and 3 to go");
    expect_time(time_now() - began, 0, "the wait for a result that was ready");
    gate_open(&gate);
    finish(s);
}

TEST(fan_any_order, "however the workers interleave, the results are in order", .must_free = true,
     .stall = HOUR) {
    Stream *s = start_stream(run, 2, 4);
    put(s, choose(3, 4));
    finish(s);
}

TEST(fan_bounded, "results do not pile up behind a slow value or consumer") {
    static Gate gate;
    bool slow_value = choose(0, 1) == 0;
    int workers = choose(2, 3), values = MOST_INSIDE(workers) + 1;
    if (slow_value)
        costs[0].gate = &gate;
    Stream *s = start_stream(run, workers, values);
    put(s, values);
    expect_bounded(s, slow_value ? "while value 0 is slow" : "while nobody receives from `out`");
    gate_open(&gate);
    finish(s);
}

TEST(fan_thousand, "twenty workers do a thousand values", .schedules = 2, .must_free = true) {
    for (int value = 0; value < MOST_VALUES; value++)
        costs[value].latency = SECOND;
    int64_t began = time_now();
    Stream *s = start_stream(run, 20, MOST_VALUES);
    put(s, MOST_VALUES);
    finish(s);
    expect_time(time_now() - began, 50 * SECOND, "the time for 1000 values of 1s, on 20 workers");
}

TEST(fan_keeps_nothing, "memory does not grow over thousands of values", .schedules = 1) {
    check_keeps_nothing(run);
}
