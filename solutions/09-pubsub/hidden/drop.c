// Step 4.
#include "helper.h"

static void run(Helper *h) {
    drop_events(h->in, h->out, h->limit);
}

static void check_two_helpers(int limit, int count) {
    Helper *wide = start_helper(run, limit);
    Helper *narrow = start_helper(run, 1);
    for (int i = 0; i < count; i++) {
        put(wide, i % TOPICS, 3 * i);
        put(narrow, 6, -i);
    }
    wait_blocked();
    expect_event(narrow, 6, 1 - count, count - 1);
    for (int i = count - limit; i < count; i++)
        expect_event(wide, i % TOPICS, 3 * i, i == count - limit ? i : 0);
    chan_close(wide->in);
    chan_close(narrow->in);
    expect_end(wide);
    expect_end(narrow);
}

TEST(drop_two_helpers, "two helpers keep their own limits and counts") {
    check_two_helpers(5, one_of(6, 8));
}

TEST(drop_thousand, "a helper may hold hundreds of events, and drop a thousand", .schedules = 4) {
    check_two_helpers(300, 1300);
}
