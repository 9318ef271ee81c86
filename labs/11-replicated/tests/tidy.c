// Step 2. Stranded goroutines and unfreed memory are found by the harness, as each test ends.
#include "tidy.h"

TEST(stops_timer, "no timer is running once the call has returned") {
    Cluster *cluster = cluster_of(choose(1, 3), TIMEOUT);
    int64_t first = one_of(3 * MS, 12 * MS, 35 * MS);
    doing("calling servers of which the first replies after %d ms", (int)(first / MS));
    ask_any(cluster, LATENCIES(first, SLOW, SLOW));
    expect_no_timers();
    let_all_finish();
}

TEST(strands_nobody, "each late server's goroutine ends, although nobody wants its reply") {
    Cluster *cluster = cluster_of(4, TIMEOUT);
    int64_t second = one_of(2 * SLOW, SLOW - TIMEOUT);
    doing("calling four servers, of which the first three take a minute or more");
    ask_any(cluster, LATENCIES(SLOW, second, 3 * SLOW, MS));
    let_all_finish();
}

TEST(frees_everything, "the call's channels, timers and memory are all freed", .must_free = true) {
    Cluster *cluster = cluster_of(choose(1, 3), TIMEOUT);
    int64_t first = one_of(MS, SLOW), second = one_of(MS, SLOW);
    doing("making one call");
    ask_any(cluster, LATENCIES(first, second, SLOW));
    let_all_finish();
}

TEST(ends_promptly, "the goroutines end as soon as the last server that was asked has replied") {
    Cluster *cluster = cluster_of(4, TIMEOUT);
    int64_t first = one_of(MS, 14 * MS);
    doing("calling four servers, of which the last two are not needed");
    ask_any(cluster, LATENCIES(first, 2 * MS, MS, MS));
    time_sleep(3 * MS);
    expect_eq(goroutines_alive(), 0, "goroutines left when every server asked has replied");
}

TEST(keeps_no_pointer, "*replicas may be freed as soon as the call returns", .must_free = true) {
    Cluster *cluster = cluster_of(3, TIMEOUT);
    int64_t first = one_of(TIMEOUT, 2 * TIMEOUT, SLOW), second = one_of(SLOW, TIMEOUT);
    Replicas *lent = lend(cluster);
    Args args = script(cluster, LATENCIES(first, second, 0), 0, "");
    doing("calling servers that reply just as a timeout ends");
    winner_of(args, call_any(lent, args));
    free(lent);
    expect_no_timers();
    let_all_finish();
}

TEST(thousand_servers, "999 late servers all get away", .schedules = 4, .must_free = true) {
    Cluster *cluster = cluster_of(MOST_SERVERS, TIMEOUT);
    doing("calling a thousand servers, of which only the last is quick");
    ask_any(cluster, only_last_is_quick(MOST_SERVERS));
    expect_no_timers();
    let_all_finish();
}
