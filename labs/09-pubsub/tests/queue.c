// Step 3.
#include "helper.h"

static void run(Helper *h) {
    queue_events(h->in, h->out);
}

TEST(queue_keeps_up, "a subscriber that keeps up gets each event at once, unchanged") {
    check_keeps_up(start_helper(run, 0));
}

TEST(queue_rests, "the helper blocks whenever it has nothing to do") {
    check_rests(start_helper(run, 0));
}

TEST(queue_absorbs, "the server never waits, and the backlog is delivered after `in` closes") {
    Helper *h = start_helper(run, 0);
    int count = choose(1, 6);
    for (int value = 0; value < count; value++)
        put(h, 0, value);
    chan_close(h->in);
    for (int value = 0; value < count; value++)
        expect_event(h, 0, value, 0);
    expect_end(h);
}

TEST(queue_in_order, "however the two sides interleave, every event arrives once, in order",
     .stall = HOUR) {
    static Subscriber sub;
    int count = choose(1, 5);
    run_freely(start_helper(run, 0), &sub, count, 2);
    expect_run(&sub, 0, count, "what the subscriber got");
}

TEST(queue_unbounded, "the backlog may be thousands of events", .schedules = 4) {
    constexpr int EVENTS = 5000;
    Helper *h = start_helper(run, 0);
    for (int value = 0; value < EVENTS; value++)
        put(h, 0, value);
    for (int value = 0; value < EVENTS; value++)
        expect_event(h, 0, value, 0);
    chan_close(h->in);
    expect_end(h);
}

TEST(queue_repeats, "events that look alike are still separate events") {
    check_repeats(start_helper(run, 0));
}
