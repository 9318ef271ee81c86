// Steps 1 and 2.
#include "server.h"

static void run_server(Rig *rig) {
    serve(rig->jobs, rig->load->limit, rig->handle);
}

TEST(keeps_limit, "jobs run `limit` at a time, and serve returns when the last is over") {
    int limit = choose(1, 3);
    check_rounds(run_server, limit, choose(0, 4), 0);
}

TEST(refills, "as soon as any job finishes, one that waits starts") {
    int limit = choose(2, 3);
    check_refills(run_server, limit, limit + 2);
}

TEST(tidies_up, "each job runs once, and serve frees what it made", .must_free = true,
     .stall = HOUR) {
    check_quick_jobs(run_server);
}

TEST(burst, "a thousand jobs, fifty at a time", .schedules = 2) {
    check_rounds(run_server, 50, 1000, 16);
}

// ---- Step 2 ----

TEST(one_slot, "with a limit of 1, each job takes the slot once and gives it back") {
    check_rounds(run_server, 1, 2, 0);
}

TEST(few_goroutines, "a job that cannot start yet has no goroutine") {
    int limit = choose(1, 2), count = limit + 3;
    Rig *rig = start_held(run_server, limit, count);
    expect_busy(rig->load, count);
    expect_le(goroutines_alive(), limit + 1,
              "goroutines, with %d slow jobs and a limit of %d (start one only when it can work)",
              count, limit);
    let_all_finish(rig->load);
    finish(rig);
}

TEST(pushes_back, "a job that cannot start yet stays in the channel") {
    int limit = choose(1, 2), count = limit + 4;
    Rig *rig = start_held(run_server, limit, count);
    for (int finished = 0; finished < 2; finished++) {
        expect_busy(rig->load, count - finished);
        expect_le(count - finished - chan_len(rig->jobs), limit + 1,
                  "unfinished jobs taken from the channel, with a limit of %d", limit);
        let_one_finish(rig->load, 0);
    }
    let_all_finish(rig->load);
    finish(rig);
}

TEST(long_burst, "the goroutines stay few all through a thousand jobs", .schedules = 2) {
    constexpr int LIMIT = 100, JOBS = 1000;
    Rig *rig = rig_new(load_new(LIMIT, JOBS, SECOND), JOBS);
    send_jobs(rig);
    rig->task = task_start(run_server, rig);
    for (int left = JOBS; left > 0; left -= LIMIT) {
        expect_busy(rig->load, left);
        expect_le(goroutines_alive(), LIMIT + 1, "goroutines, with %d jobs to go", left);
        time_sleep(SECOND);
    }
    finish(rig);
}
