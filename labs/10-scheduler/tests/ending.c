// Step 5.
#include "ending.h"

TEST(all_end, "every goroutine ends, though `servers` is never closed") {
    Cluster *c = cluster_new(choose(0, 2));
    add_server(c, 101, SECOND);
    run_on(chan_make(int, 0), c, NEVER_CLOSE);
    expect_all_ended();
}

TEST(ends_when_closed, "every goroutine ends if `servers` was closed long before, too") {
    Cluster *c = cluster_new(2);
    add_server(c, 101, SECOND)->mock.failures = choose(0, 1);
    run_on(chan_make(int, 0), c, CLOSE_AFTER_LAST_SERVER);
    expect_all_ended();
}

TEST(leaves_later_servers, "a server that arrives after the return is left for the next job") {
    chan(int) servers = chan_make(int, 1);
    Cluster *c = cluster_new(choose(0, 1));
    if (c->tasks > 0) {
        add_server(c, 101, SECOND);
        chan_send(servers, 101);
        mark_present(c, 0);
    }
    begin_job(c);
    doing("running %d task(s), and then sending one more server", c->tasks);
    schedule(servers, job_of(c));
    chan_send(servers, 102);
    expect_finished(c);
    expect_all_ended();
    expect(chan_len(servers) == 1,
           "server 102 was sent after schedule had returned, but one of its goroutines took it");
}

TEST(last_moment, "a server may arrive at the very moment that the job ends") {
    Cluster *c = cluster_new(1);
    add_server(c, 101, SECOND);
    add_server(c, 102, SECOND)->arrives = SECOND;
    add_server(c, 103, SECOND)->arrives = SECOND;
    run_and_tidy(c, choose(0, 1), NEVER_CLOSE);
}

TEST(frees_all, "the channels and memory that schedule made are freed", .must_free = true) {
    Cluster *c = cluster_new(choose(0, 3));
    add_server(c, 101, SECOND)->mock.failures = choose(0, 1);
    add_server(c, 102, SECOND);
    run_and_tidy(c, 0, one_of(NEVER_CLOSE, CLOSE_AFTER_LAST_SERVER));
}

TEST(big_job_ends, "a big job with failures leaves nothing", .schedules = 4, .must_free = true) {
    Cluster *c = growing_cluster(MANY_TASKS, 5);
    c->machines[0].mock.failures = ALWAYS;
    run_and_tidy(c, 0, NEVER_CLOSE);
    run_and_tidy(many_servers(), 0, NEVER_CLOSE);
}
