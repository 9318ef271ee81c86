#include "ending.h"

TEST(two_jobs, "two jobs at once share nothing") {
    expect_independent(run_arrivals);
}

TEST(server_after_job, "a server that arrives after the job does no harm") {
    Cluster *c = cluster_new(2);
    add_server(c, 0, one_of(MILLISECOND, 0));
    chan(int) servers = chan_make(int, 1);
    run_on(servers, c, NEVER_CLOSE);
    doing("sending a server after schedule has returned, and then closing `servers`");
    chan_send(servers, -4);
    chan_close(servers);
}

TEST(two_broken_servers, "two servers that always fail do not pass a task between them for ever") {
    Cluster *c = cluster_new(choose(1, 2));
    add_server(c, 0, 4 * MILLISECOND)->mock.failures = ALWAYS;
    add_server(c, -1, 5 * MILLISECOND)->mock.failures = ALWAYS;
    add_server(c, 9, 3 * MILLISECOND)->arrives = MILLISECOND;
    run_on(chan_make(int, 3), c, CLOSE_AFTER_LAST_SERVER);
}

TEST(one_channel_two_jobs, "jobs can follow one another on one channel", .must_free = true) {
    chan(int) servers = chan_make(int, 0);
    Cluster *first = cluster_new(1), *second = cluster_new(2);
    add_server(first, 0, MILLISECOND)->mock.failures = choose(0, 1);
    add_server(second, -1, MINUTE);
    run_on(servers, first, NEVER_CLOSE);
    run_on(servers, second, NEVER_CLOSE);
    chan_release(servers);
    expect_all_ended();
    cluster_free(first);
    cluster_free(second);
}
