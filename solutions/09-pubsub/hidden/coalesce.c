// Step 5.
#include "helper.h"

static void run(Helper *h) {
    coalesce_events(h->in, h->out);
}

TEST(coalesce_all_topics, "every topic can wait at once, in two helpers that share nothing") {
    Helper *h = start_helper(run, 0);
    Helper *other = start_helper(run, 0);
    int rounds = choose(1, 3);
    put(other, 3, 0);
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < TOPICS; i++)
            put(h, (3 * i + 6) % TOPICS, -100 * round - i);
    chan_close(h->in);
    chan_close(other->in);
    wait_blocked();
    for (int i = 0; i < TOPICS; i++)
        expect_event(h, (3 * i + 6) % TOPICS, -100 * (rounds - 1) - i, rounds - 1);
    expect_event(other, 3, 0, 0);
    expect_end(h);
    expect_end(other);
}
