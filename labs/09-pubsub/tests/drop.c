// Step 4.
#include "helper.h"

static void run(Helper *h) {
    drop_events(h->in, h->out, h->limit);
}

TEST(drop_keeps_up, "a subscriber that keeps up gets each event at once, unchanged") {
    check_keeps_up(start_helper(run, choose(1, 2)));
}

TEST(drop_rests, "the helper blocks whenever it has nothing to do") {
    check_rests(start_helper(run, choose(1, 2)));
}

TEST(drop_oldest, "a subscriber that was away gets the newest events, and the count of the rest") {
    int limit = choose(1, 3);
    int extra = choose(0, 3);
    Helper *h = start_helper(run, limit);
    for (int value = 0; value < limit + extra; value++)
        put(h, 0, value);
    chan_close(h->in);
    wait_blocked();
    for (int value = extra; value < limit + extra; value++)
        expect_event(h, 0, value, value == extra ? extra : 0);
    expect_end(h);
}

TEST(drop_counts_afresh, "each gap is reported once, in the event that follows it") {
    Helper *h = start_helper(run, 2);
    for (int value = 1; value <= 4; value++)
        put(h, 0, value);
    wait_blocked();
    expect_event(h, 0, 3, 2);
    wait_blocked();
    put(h, 0, 5);
    put(h, 0, 6);
    wait_blocked();
    expect_event(h, 0, 5, 1);
    expect_event(h, 0, 6, 0);
    chan_close(h->in);
    expect_end(h);
}

TEST(drop_adds_up, "however the two sides interleave, each event is delivered or counted",
     .stall = HOUR) {
    static Subscriber sub;
    int count = choose(2, 6);
    run_freely(start_helper(run, choose(1, 2)), &sub, count, 1);
    int last = -1;
    for (int i = 0; i < sub.count; last = sub.values[i++])
        expect_eq(sub.events[i].missed, sub.values[i] - last - 1,
                  "`missed` in event %d, the first delivered after event %d", sub.values[i], last);
    expect_eq(last, count - 1, "the last event delivered is the last one sent");
}

TEST(drop_repeats, "events that look alike are still separate events") {
    check_repeats(start_helper(run, 3));
}
