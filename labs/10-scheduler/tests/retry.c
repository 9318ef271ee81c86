// Step 4. A server with `failures = n` fails its first n calls.
#include "arrivals.h"

TEST(tries_again, "a task whose call fails is tried again, even if there is only one server") {
    Cluster *c = cluster_new(1);
    add_server(c, 101, SECOND)->mock.failures = choose(1, 3);
    run_arrivals(c);
}

TEST(all_fail_at_once, "every server may fail at the same moment, with more tasks waiting") {
    Cluster *c = cluster_new(choose(2, 4));
    add_server(c, 101, SECOND)->mock.failures = 1;
    add_server(c, 102, SECOND)->mock.failures = choose(1, 2);
    run_arrivals(c);
}

TEST(last_task_fails, "servers that have run out of work are still there when a slow call fails") {
    Cluster *c = cluster_new(2);
    add_server(c, 101, 5 * SECOND)->mock.failures = 1;
    add_server(c, 102, SECOND);
    run_on(chan_make(int, 0), c, one_of(CLOSE_AFTER_JOB, CLOSE_AFTER_LAST_SERVER));
}

TEST(broken_server, "a server that always fails does not keep a task to itself") {
    Cluster *c = cluster_new(choose(1, 2));
    add_server(c, 101, 2 * SECOND)->mock.failures = ALWAYS;
    add_server(c, 102, 3 * SECOND)->arrives = one_of(SECOND, 2 * SECOND, 0);
    run_arrivals(c);
}

TEST(many_failures, "thousands of tasks succeed, though hundreds of calls fail", .schedules = 4) {
    run_arrivals(growing_cluster(MANY_TASKS, 20));
    Cluster *stubborn = cluster_new(1);
    add_server(stubborn, 101, SECOND)->mock.failures = 1100;
    run_arrivals(stubborn);
}
