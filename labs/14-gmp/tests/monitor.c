// Step 5.
#include "network.h"

TEST(flags_long_turns, "a turn is flagged after 10 to 20 ms") {
    int procs = start_monitored(choose(1, 2));
    Job *parked = submit(1, park_once, nullptr, 0);
    pass_time(one_of(0, 1, 3, 9) * MILLISECOND);
    Job *hogs = submit(procs, hold, nullptr, 0);
    doing("running a long G on each of %d Ps", procs);
    expect_flagged_in_time(hogs, procs);
    release(hogs, procs);
    gmp_ready(&parked->g);
    stop();
}

static Want four_short_turns(Job *job) {
    time_sleep(job->number * MILLISECOND);
    return turn(job) < 4 ? WANT_YIELD : WANT_EXIT;
}

TEST(spares_short_turns, "a G that keeps yielding is never flagged") {
    start_monitored(choose(1, 2));
    int length = one_of(9, 6);
    doing("running one G for four turns of %d ms", length);
    submit(1, four_short_turns, nullptr, length);
    pass_time(MILLISECOND * 4 * length);
    stop();
}

static Want long_turn_then_short(Job *job) {
    time_sleep(turn(job) == 1 ? job->number * MILLISECOND : 1);
    return turn(job) == 1 ? WANT_YIELD : WANT_EXIT;
}

TEST(flag_is_for_one_turn, "a flag that is meant for one turn does not reach the next") {
    start_monitored(1);
    int length = one_of(10, 11, 12, 15, 20);
    doing("ending a turn after %d ms, when the monitor may be about to flag it", length);
    submit(1, long_turn_then_short, nullptr, length);
    pass_time(length * MILLISECOND + 1);
    stop();
}

TEST(polls_network, "input wakes a parked G within 10 ms, with the P idle or busy") {
    start_monitored(1);
    int count = choose(1, 2), busy = choose(0, 1);
    Job *readers = submit(count, park_once, nullptr, 0);
    Job *hog = submit(busy, hold, nullptr, 0);
    pass_time(one_of(0, 3, 25) * MILLISECOND);
    doing("letting input arrive for %d parked Gs, with the P %s", count, busy ? "busy" : "idle");
    input_arrives(readers, count);
    pass_time(TIME_SLICE);
    expect_eq(seen(network.count), 0, "Gs that netpoll still has to give, 10 ms later");
    release(hog, busy);
    stop();
}

static Want hold_then_park(Job *job) {
    hold(job);
    return park_once(job);
}

TEST(early_input, "input may arrive before its G has parked") {
    start_monitored(2);
    Job *reader = submit(1, hold_then_park, nullptr, 0);
    pass_time(TIME_SLICE);
    doing("letting input arrive for a G whose turn is still under way");
    input_arrives(reader, 1);
    pass_time(TIME_SLICE);
    release(reader, 1);
    stop();
}

TEST(monitor_rests, "the monitor sleeps while there is no G, and wakes for the next") {
    start_monitored(1);
    submit(choose(0, 1), just_exit, nullptr, 0);
    doing("leaving the scheduler with no G");
    pass_time(TIME_SLICE);
    int polls = seen(network.polls);
    pass_time(5 * TIME_SLICE);
    expect_eq(seen(network.polls) - polls, 0, "calls of netpoll in 50 ms with no G");
    stay_idle();
    doing("submitting a long G after a time with none");
    Job *hog = submit(1, hold, nullptr, 0);
    expect_flagged_in_time(hog, 1);
    release(hog, 1);
    if (choose(0, 1))
        pass_time(2 * TIME_SLICE);
    stop();
}

TEST(burst_of_input, "input for two hundred Gs at once wakes them all in time", .schedules = 4) {
    start_monitored(one_of(2, 4));
    Job *readers = submit(200, park_once, nullptr, 0);
    settle();
    doing("letting input arrive for 200 parked Gs at once");
    input_arrives(readers, 200);
    pass_time(TIME_SLICE);
    expect_eq(seen(world.turns) - 200, 200, "Gs that have run again 10 ms later");
    stop();
}

TEST(flags_every_proc, "hundreds of long turns on eight Ps are all flagged in time",
     .schedules = 4) {
    start_monitored(MAX_PROCS);
    doing("running a long G on each of %d Ps", MAX_PROCS);
    for (int round = 0; round < 25; round++) {
        Job *hogs = submit(MAX_PROCS, hold, nullptr, 0);
        expect_flagged_in_time(hogs, MAX_PROCS);
        release(hogs, MAX_PROCS);
        pass_time(round * MILLISECOND);
    }
    stop();
}
