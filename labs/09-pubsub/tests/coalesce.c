// Step 5.
#include "helper.h"

static void run(Helper *h) {
    coalesce_events(h->in, h->out);
}

TEST(coalesce_keeps_up, "a subscriber that keeps up gets each event at once, unchanged") {
    check_keeps_up(start_helper(run, 0));
}

TEST(coalesce_rests, "the helper blocks whenever it has nothing to do") {
    check_rests(start_helper(run, 0));
}

TEST(coalesce_newest, "a burst on one topic arrives as its newest event, with a count") {
    Helper *h = start_helper(run, 0);
    int topic = (int)one_of(0, TOPICS - 1);
    for (int burst = 1; burst <= 2; burst++) {
        int count = choose(1, 4);
        for (int i = 1; i <= count; i++)
            put(h, topic, 10 * burst + i);
        wait_blocked();
        expect_event(h, topic, 10 * burst + count, count - 1);
        wait_blocked();
    }
    chan_close(h->in);
    expect_end(h);
}

TEST(coalesce_keeps_place, "topics are delivered in the order in which they began to wait") {
    Helper *h = start_helper(run, 0);
    put(h, 5, 50);
    put(h, 2, 20);
    put(h, 7, 70);
    put(h, 2, 21);
    put(h, 5, 51);
    put(h, 5, 52);
    wait_blocked();
    expect_event(h, 5, 52, 2);
    wait_blocked();
    put(h, 5, 53);
    chan_close(h->in);
    wait_blocked();
    expect_event(h, 2, 21, 1);
    expect_event(h, 7, 70, 0);
    expect_event(h, 5, 53, 0);
    expect_end(h);
}

TEST(coalesce_adds_up, "however the two sides interleave, each event is delivered or counted",
     .stall = HOUR) {
    constexpr int USED = 2, EACH = 3;
    static Subscriber sub;
    run_freely(start_helper(run, 0), &sub, USED * EACH, USED);
    int seen[USED] = {};
    for (int i = 0; i < sub.count; i++) {
        Event e = sub.events[i];
        expect(e.topic == e.value % USED, "event %d arrives with topic %d", e.value, e.topic);
        expect_eq(e.missed, e.value / USED - seen[e.topic], "`missed` in event %d", e.value);
        seen[e.topic] += e.missed + 1;
    }
    for (int topic = 0; topic < USED; topic++)
        expect_eq(seen[topic], EACH, "events of topic %d that were delivered or counted", topic);
}

TEST(coalesce_any_value, "a newer event replaces and counts, even with the same or a lower value") {
    Helper *h = start_helper(run, 0);
    int newer = (int)one_of(4, 0, -4);
    put(h, 3, 4);
    put(h, 6, 4);
    put(h, 3, newer);
    chan_close(h->in);
    wait_blocked();
    expect_event(h, 3, newer, 1);
    expect_event(h, 6, 4, 0);
    expect_end(h);
}
