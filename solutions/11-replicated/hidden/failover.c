#include "cluster.h"

TEST(other_timetables, "the timetable follows the timeout and the number of servers",
     .may_leak = true) {
    int count = choose(4, 5);
    int64_t timeout = one_of(7 * MS, 3 * SECOND);
    Cluster *cluster = cluster_of(count, timeout);
    static int64_t latency[5];
    for (int i = 0; i < count; i++)
        latency[i] = SLOW;
    int quick = choose(0, count - 1);
    latency[quick] = timeout * one_of(1, 5) / 2 + 3;
    doing("calling %d servers, of which only server %d is quick", count, quick);
    ask_any(cluster, latency);
    let_all_finish();
}

TEST(never_gives_up, "a call waits for as long as it takes", .may_leak = true) {
    Cluster *cluster = cluster_of(2, 24 * HOUR);
    doing("calling two servers that take over a year, with a timeout of a day");
    ask_any(cluster, LATENCIES(10000 * HOUR, 9000 * HOUR));
    time_sleep(1000 * HOUR);
}

TEST(two_clusters, "calls to two sets of servers share nothing", .may_leak = true) {
    Later other = {cluster_of(2, 30 * MS), LATENCIES(SLOW, 6 * MS), one_of(0, MS)};
    Cluster *cluster = cluster_of(3, 4 * MS);
    doing("calling two sets of servers at once");
    Task *task = task_start(ask_any_later, &other);
    ask_any(cluster, LATENCIES(SLOW, 9 * MS, SLOW));
    task_wait(task);
    let_all_finish();
}
