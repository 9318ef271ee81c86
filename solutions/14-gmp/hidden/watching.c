#include "network.h"

static Want call(Job *job) {
    enter_call(job);
    hold(job);
    expect(!job->g.preempt, "a G was flagged while it was in a system call, and held no P");
    return WANT_EXIT;
}

TEST(watches_the_proc, "the monitor watches the G that has the P, not one in a system call") {
    start_monitored(1);
    Job *caller = submit(1, call, nullptr, 0);
    pass_time(one_of(0, 20) * MILLISECOND);
    Job *hog = submit(1, hold, nullptr, 0);
    expect_busy(1);
    doing("ending a system call after a long G had begun its turn on that P");
    release(caller, 1);
    expect_flagged_in_time(hog, 1);
    release(hog, 1);
    stop();
}

TEST(monitor_misses_nothing, "a G that comes as the monitor lies down is watched to the end") {
    start_monitored(1);
    Job *hog = submit(1, hold, nullptr, 0);
    Task *stopper = begin_stop();
    doing("submitting a long G just after gmp_start_monitor, and calling gmp_stop");
    expect_flagged_in_time(hog, 1);
    release(hog, 1);
    finish_stop(stopper);
}
