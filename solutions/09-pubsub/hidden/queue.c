// Step 3.
#include "helper.h"

static void run(Helper *h) {
    queue_events(h->in, h->out);
}

TEST(queue_two_helpers, "two helpers share nothing, and a backlog may grow and shrink") {
    Helper *fast = start_helper(run, 0);
    Helper *slow = start_helper(run, 0);
    int taken = 0;
    for (int value = 0; value < 7; value++) {
        put(slow, 3, -value);
        put(fast, 4, value);
        expect_event(fast, 4, value, 0);
        if (value % 3 == 1)
            expect_event(slow, 3, -taken++, 0);
    }
    chan_close(fast->in);
    expect_end(fast);
    chan_close(slow->in);
    while (taken < 7)
        expect_event(slow, 3, -taken++, 0);
    expect_end(slow);
}
