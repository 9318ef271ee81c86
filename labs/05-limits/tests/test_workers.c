// Step 3.
#include "server.h"

static void run_server(Rig *rig) {
    serve_until(rig->jobs, rig->quit, rig->load->limit, rig->handle);
}

static void await_quit(Rig *rig) {
    doing("waiting for serve_until to return: `quit` is closed, and `jobs` is still open");
    task_wait(rig->task);
    doing("checking what serve_until left behind when it quit");
}

TEST(workers_keep_limit, "jobs run `limit` at a time, until `jobs` is closed and empty") {
    int limit = choose(1, 3);
    check_rounds(run_server, limit, choose(0, 4), 0);
}

TEST(workers_refill, "a worker that finishes takes the next job at once") {
    check_refills(run_server, 2, 4);
}

TEST(quits_when_idle, "quit ends workers that are waiting for a job", .must_free = true) {
    int limit = choose(1, 3);
    Rig *rig = rig_new(load_new(limit, choose(0, 1), 0), 0);
    rig->task = task_start(run_server, rig);
    send_jobs(rig);
    settle();
    int64_t began = time_now();
    chan_close(rig->quit);
    await_quit(rig);
    expect_time(time_now() - began, 0, "the time that idle workers take to notice `quit`");
    expect(chan_select(on_recv(rig->jobs, nullptr), on_default) == 1,
           "the server closed `jobs`, which is for its sender to do");
    expect_done(rig->load, rig->load->count);
    rig_free(rig);
}

TEST(quits_when_busy, "after quit, running jobs finish and waiting jobs stay in the channel") {
    int limit = choose(1, 2), count = limit + 2;
    Rig *rig = start_held(run_server, limit, count);
    expect_busy(rig->load, count);
    expect_eq(count - chan_len(rig->jobs), limit, "jobs taken, when every worker is busy with one");
    doing("closing `quit` while every worker is busy and 2 jobs wait");
    chan_close(rig->quit);
    settle();
    expect(!task_done(rig->task), "serve_until returned while jobs were still running");
    let_all_finish(rig->load);
    await_quit(rig);
    expect_eq(chan_len(rig->jobs), 2,
              "jobs left in the channel after quit (a select picks any case that is ready)");
    expect_done(rig->load, limit);
}

TEST(quit_comes_first, "if `quit` is closed before the call, no job is taken") {
    Rig *rig = rig_new(load_new(choose(1, 2), 1, 0), 1);
    send_jobs(rig);
    chan_close(rig->quit);
    rig->task = task_start(run_server, rig);
    await_quit(rig);
    expect_eq(chan_len(rig->jobs), 1, "jobs left in the channel, when `quit` was closed all along");
}

TEST(quit_loses_nothing, "whenever quit comes, each job is either run or left in the channel",
     .stall = HOUR) {
    constexpr int JOBS = 3;
    Rig *rig = rig_new(load_new(choose(1, 2), JOBS, 0), JOBS);
    rig->task = task_start(run_server, rig);
    send_jobs(rig);
    chan_close(rig->quit);
    await_quit(rig);
    int taken = JOBS - chan_len(rig->jobs);
    doing("checking that the %d jobs taken from the channel were run", taken);
    expect_done(rig->load, taken);
}

TEST(workers_are_reused, "the same few goroutines do a thousand jobs", .schedules = 3) {
    check_rounds(run_server, 8, 1000, 16);
    expect_le(goroutines_started(), 8 + 1, "goroutines started for 1000 jobs, with a limit of 8");
}
