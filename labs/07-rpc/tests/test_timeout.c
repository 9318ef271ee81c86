// Step 3.
#include "hasty.h"

TEST(in_time, "a call that is answered in time leaves no timer running", .must_free = true) {
    Server *s = server_start(1);
    int64_t latency = one_of(SECOND, 0);
    Caller *c = start_timed_call(1, s, latency, MINUTE);
    expect_status(c, RPC_OK, "a call with time to spare");
    expect_time(c->took, latency, "the time for a call that is answered before its timeout");
    settle();
    expect_eq(timers_running(), 0, "timers still running after the call has returned");
    expect_status(start_call(2, s, MINUTE), RPC_OK, "a server_call, which has no timeout");
    stop_and_free(s);
}

TEST(gives_up, "a caller gives up on a slow function, and strands no handler", .must_free = true) {
    Server *s = server_start(1);
    Caller *hasty = start_timed_call(0, s, 3 * SECOND, one_of(SECOND, 1500 * MICROSECOND, 1));
    expect_timeout(hasty, "a call with a short timeout, whose function takes 3s");
    Caller *next = start_call(2, s, 0);
    expect_status(next, RPC_OK, "a later call that needs the same handler");
    expect_time(next->took, 3 * SECOND - hasty->timeout,
                "the next call's wait for the rest of the slow function");
    stop_and_free(s);
    expect(hasty->result == UNTOUCHED, "*result was written after its call had timed out");
}

TEST(never_taken, "a call that times out waiting for a handler never runs", .must_free = true) {
    Server *s = server_start(1);
    Caller *slow = start_call(0, s, MINUTE);
    settle();
    Caller *hasty = start_timed_call(1, s, 0, SECOND);
    expect_timeout(hasty, "a call with a timeout of 1s, while the only handler is busy");
    expect_status(slow, RPC_OK, "the call that kept the handler busy");
    settle();
    stop_and_free(s);
    expect_eq(times_run(hasty), 0,
              "times that the function ran, after its caller had left the line");
}

TEST(one_deadline, "the wait for a handler and the wait for the result share one timeout") {
    Server *s = server_start(1);
    Caller *first = start_call(0, s, 2 * SECOND);
    settle();
    Caller *second = start_timed_call(1, s, 2 * SECOND, 3 * SECOND);
    expect_timeout(second, "a call with a timeout of 3s that waits 2s and then runs for 2s");
    expect_status(first, RPC_OK, "the call before it");
    stop_and_free(s);
    expect(second->ran, "a handler was free after 2s, but the waiting call was not started");
}

TEST(photo_finish, "a result or a handler may come just as the time runs out", .must_free = true) {
    Server *s = server_start(1);
    Caller *first = start_timed_call(0, s, SECOND, SECOND);
    Caller *second = start_timed_call(2, s, one_of(0, SECOND), SECOND);
    expect_either(first, "a call whose function takes exactly its timeout");
    expect_either(second, "a call that may get its handler just as its time runs out");
    expect_status(start_call(3, s, 0), RPC_OK, "a call made after two close finishes");
    stop_and_free(s);
}

TEST(timed_stop, "stop treats calls with a timeout as it treats the others", .must_free = true) {
    Server *s = server_start(1);
    int64_t timeout = one_of(MINUTE, SECOND);
    Caller *started = start_timed_call(0, s, 2 * SECOND, timeout);
    settle();
    Caller *waiting = start_timed_call(1, s, 0, MINUTE);
    settle();
    stop(s);
    expect_status(waiting, RPC_STOPPED, "a timed call that was waiting for a handler at the stop");
    expect_time(waiting->took, 0, "how long a refused call waited");
    if (timeout == SECOND)
        expect_timeout(started, "a call that runs out of time while server_stop waits");
    else
        expect_status(started, RPC_OK, "a timed call whose function was running at server_stop");
    server_free(s);
}

static Server *lasting;

// A timeout of 0 stands for a server_call.
static void expect_call(int number, int64_t timeout, RpcStatus status) {
    Caller *c = &callers[number];
    c->server = lasting;
    c->timeout = timeout;
    if (timeout > 0)
        call_hastily(c);
    else
        call_patiently(c);
    expect_str(status_name(c->status), status_name(status), "the status of one of many calls");
}

static void end_in_every_way(int round) {
    doing("making calls that are answered, given up on, and never taken, in round %d", round);
    expect_call(0, 0, RPC_OK);
    expect_call(1, SECOND, RPC_OK);
    expect_call(2, SECOND, RPC_TIMED_OUT);
    expect_call(3, SECOND, RPC_TIMED_OUT);
    time_sleep(2 * SECOND);
}

TEST(keeps_nothing, "a server does not grow over thousands of calls", .schedules = 1) {
    callers[2].cost.latency = 3 * SECOND;
    lasting = server_start(1);
    expect_steady_memory(end_in_every_way, "rounds of four calls");
    stop_and_free(lasting);
}
