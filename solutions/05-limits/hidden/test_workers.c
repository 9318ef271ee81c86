// Step 3.
#include "server.h"

static void run_server(Rig *rig) {
    serve_until(rig->jobs, rig->quit, rig->load->limit, rig->handle);
}

TEST(workers_two_servers, "a server that is full does not hold up another") {
    check_two_servers(run_server);
}

TEST(workers_hand_over, "a server told to quit before it starts leaves every job to the next") {
    Rig *rig = rig_new(load_new(choose(1, 3), 2, 0), 2);
    send_jobs(rig);
    chan_close(rig->quit);
    doing("calling serve_until with `quit` closed already");
    run_server(rig);
    expect_eq(chan_len(rig->jobs), 2, "jobs left in the channel, when `quit` was closed all along");
    rig->quit = chan_make(Token, 0);
    rig->task = task_start(run_server, rig);
    finish(rig);
}

TEST(workers_quick_jobs, "each job runs once, and nothing is left over", .must_free = true) {
    check_quick_jobs(run_server);
}

TEST(workers_bare_jobs, "a job with any id and no data is still a job") {
    check_bare_jobs(run_server);
}

TEST(workers_wide_limit, "the limit may be more than a thousand", .schedules = 1) {
    check_rounds(run_server, WIDE, 2 * WIDE, 0);
}
