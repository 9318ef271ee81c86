#include "fixed.h"

static void run(Cluster *c) {
    run_fixed(schedule_workers, c);
}

TEST(workers_two_jobs, "two jobs at once share nothing") {
    expect_independent(run);
}

TEST(workers_job_after_job, "a second job starts afresh, on servers of any name and speed") {
    run(equal_servers(1, 0, 1));
    Cluster *c = cluster_new(choose(3, 5));
    add_server(c, 7, one_of(HOUR, 2 * MICROSECOND));
    add_server(c, 0, MICROSECOND);
    add_server(c, -7, 3 * MICROSECOND);
    run(c);
}
