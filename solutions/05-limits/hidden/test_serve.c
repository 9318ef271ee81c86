// Steps 1 and 2.
#include "server.h"

static void run_server(Rig *rig) {
    serve(rig->jobs, rig->load->limit, rig->handle);
}

TEST(two_servers, "a server that is full does not hold up another") {
    check_two_servers(run_server);
}

TEST(bare_jobs, "a job with any id and no data is still a job") {
    check_bare_jobs(run_server);
}

TEST(wide_limit, "the limit may be more than a thousand", .schedules = 1) {
    check_rounds(run_server, WIDE, 2 * WIDE, 0);
}

TEST(slows_sender, "a sender on an unbuffered channel is held to the server's pace") {
    int limit = choose(1, 4), count = limit + 3;
    Rig *rig = rig_new(load_new(limit, count, MINUTE), 0);
    rig->task = task_start(run_server, rig);
    doing("sending %d jobs of a minute each to a server with a limit of %d", count, limit);
    for (int id = 0; id < count; id++) {
        chan_send(rig->jobs, job_of(rig, id));
        settle();
        int finished = rig->load->running.total - rig->load->running.now;
        expect_le(id + 1 - finished, limit + 1, "unfinished jobs taken, with a limit of %d", limit);
        expect_le(goroutines_alive(), limit + 1, "goroutines, with a limit of %d", limit);
    }
    finish(rig);
}
