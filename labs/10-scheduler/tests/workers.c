// Step 2. The servers of cluster.h check each call, and run_fixed checks the return.
#include "fixed.h"

static void run(Cluster *c) {
    run_fixed(schedule_workers, c);
}

TEST(workers_one_task, "the scheduler returns when its task has finished, and not before") {
    run(equal_servers(1, SECOND, 1));
}

TEST(workers_keeps_busy, "servers work at the same time, and a quick one takes more of the tasks") {
    run(slow_and_quick());
}

TEST(workers_any_size, "there may be no tasks, one server, or more servers than tasks") {
    run(any_size());
}

TEST(workers_waits_quietly,
     "waiting costs no processor time, and a waiting task has no goroutine") {
    expect_quiet_wait(run);
}

TEST(workers_many_tasks, "sixteen servers share thousands of tasks", .schedules = 4) {
    run(many_tasks());
}

TEST(workers_many_servers, "hundreds of servers all work at once", .schedules = 2) {
    run(many_servers());
}

TEST(workers_are_reused, "the number of goroutines started does not grow with the tasks") {
    run(equal_servers(2, SECOND, 8));
    expect_le(goroutines_started(), 2 + SPARE_GOROUTINES,
              "goroutines started for 8 tasks on 2 servers");
}
