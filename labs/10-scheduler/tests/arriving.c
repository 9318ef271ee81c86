// Step 3. The servers of cluster.h check each call, and run_on checks the return.
#include "arrivals.h"

TEST(more_tasks_than_servers, "one server gets through several tasks") {
    Cluster *c = cluster_new(3);
    add_server(c, 101, SECOND);
    run_arrivals(c);
}

TEST(late_servers, "a server is put to work the moment that it arrives") {
    Cluster *c = cluster_new(3);
    int64_t first = one_of(0, MINUTE);
    add_server(c, 101, 2 * SECOND)->arrives = first;
    // In the middle of a call, as one ends, and as the whole job ends.
    add_server(c, 102, SECOND)->arrives = first + one_of(SECOND, 2 * SECOND, 6 * SECOND);
    run_on(chan_make(int, choose(0, 1)), c, CLOSE_AFTER_JOB);
}

TEST(no_more_servers, "the job goes on after `servers` is closed") {
    Cluster *c = cluster_new(3);
    add_server(c, 101, SECOND);
    add_server(c, 102, 2 * SECOND);
    run_on(chan_make(int, one_of(0, 2)), c, CLOSE_AFTER_LAST_SERVER);
}

TEST(little_to_do, "there may be no tasks, or more servers than tasks") {
    Cluster *c = cluster_new(choose(0, 2));
    int count = c->tasks == 0 ? choose(0, 1) : 3;
    int64_t latency = one_of(SECOND, 0);
    for (int i = 0; i < count; i++)
        add_server(c, 101 + i, latency);
    run_arrivals(c);
}

TEST(waits_quietly, "waiting costs no processor time, and a waiting task has no goroutine") {
    expect_quiet_wait(run_arrivals);
}

TEST(many_tasks, "sixteen servers join a job of thousands of tasks", .schedules = 4) {
    run_arrivals(growing_cluster(MANY_TASKS, 0));
}

TEST(many_arrivals, "hundreds of servers arrive, and all are put to work", .schedules = 2) {
    run_arrivals(many_servers());
}
