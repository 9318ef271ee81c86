// Step 2.
#include "callers.h"

TEST(answers, "calls get their results, and the server frees all it made", .must_free = true) {
    Server *s = server_start(choose(1, 2));
    for (int i = 0, count = choose(0, 3); i < count; i++)
        expect_status(start_call(i, s, 0), RPC_OK, "a call to an idle server");
    settle();
    stop_and_free(s);
}

TEST(in_parallel, "as many functions run at once as there are handlers, and no more") {
    int handlers = choose(1, 3), count = handlers + 2;
    Server *s = server_start(handlers);
    for (int i = 0; i < count; i++)
        start_held_call(i, s);
    settle();
    expect_eq(running.now, handlers, "functions running, with %d calls and %d handlers", count,
              handlers);
    expect_ge(goroutines_alive(), handlers, "the server's goroutines, which run the functions");
    expect_le(goroutines_alive(), handlers + 1, "the server's goroutines, while 2 calls wait");
    for (int i = 0; i < count; i++)
        gate_open(&callers[i].gate);
    for (int i = 0; i < count; i++)
        expect_status(&callers[i], RPC_OK, "one of several calls made at once");
    stop_and_free(s);
}

TEST(overtakes, "a slow call holds up one handler, and the other serves everyone else") {
    Server *s = server_start(2);
    Caller *slow = start_held_call(0, s);
    settle();
    for (int i = 1; i <= 3; i++) {
        expect_status(start_call(i, s, SECOND), RPC_OK, "a call made while one handler is free");
        expect_time(callers[i].took, SECOND, "the time for a call whose function takes 1s");
    }
    gate_open(&slow->gate);
    expect_status(slow, RPC_OK, "the slow call");
    stop_and_free(s);
}

// The times are odd, so that no poll is likely to fall on them.
static void queue_behind(int64_t latency) {
    Server *s = server_start(1);
    doing("leaving the server idle");
    time_sleep(3 * MILLISECOND + 1);
    expect_eq(timers_running(), 0, "timers that an idle server has running (does it poll?)");
    int64_t began = time_now();
    Caller *first = start_call(0, s, latency);
    settle();
    Caller *second = start_call(1, s, latency);
    expect_status(first, RPC_OK, "a server_call whose function is slow");
    expect_time(first->took, latency, "the time for a call to an idle server (does it poll?)");
    settle();
    Task *stopper = task_start(server_stop, s);
    settle();
    expect_status(second, RPC_OK, "a server_call that had to wait for a slow one");
    doing("waiting for server_stop to return, now that no function is running");
    task_wait(stopper);
    expect_time(time_now() - began, 2 * latency, "the time for two calls in turn, and server_stop");
    server_free(s);
}

TEST(never_polls, "handlers, callers and server_stop each go on as soon as they can") {
    queue_behind(7 * MILLISECOND + 1);
}

TEST(is_patient, "server_call and server_stop wait for as long as it takes") {
    queue_behind(10000 * HOUR + 1);
}

TEST(refuses_later, "a call to a stopped server returns RPC_STOPPED", .must_free = true) {
    Server *s = server_start(choose(1, 2));
    int64_t began = time_now();
    stop(s);
    expect_time(time_now() - began, 0, "the time taken to stop an idle server");
    expect_status(start_call(0, s, 0), RPC_STOPPED, "a call made after server_stop");
    expect_status(start_call(1, s, 0), RPC_STOPPED, "a second call made after server_stop");
    server_free(s);
}

TEST(stops_midway, "stop refuses waiting calls at once, and waits for the running one") {
    Server *s = server_start(1);
    Caller *started = start_held_call(0, s);
    settle();
    Caller *waiting = start_call(1, s, 0);
    settle();
    Task *stopper = task_start(server_stop, s);
    settle();
    expect(!task_done(stopper), "server_stop returned while a function was still running");
    expect_status(waiting, RPC_STOPPED, "a call that was waiting for a handler at server_stop");
    expect_time(waiting->took, 0, "how long a refused call waited");
    expect_status(start_call(2, s, 0), RPC_STOPPED, "a call made while server_stop waits");
    gate_open(&started->gate);
    expect_status(started, RPC_OK, "a call whose function was running at server_stop");
    doing("waiting for server_stop to return, now that no function is running");
    task_wait(stopper);
    expect_eq(times_run(waiting), 0, "times that the function of a refused call ran");
    server_free(s);
}

TEST(stop_races, "whenever stop comes, a call is either answered or never run", .must_free = true) {
    Server *s = server_start(choose(1, 2));
    start_call(0, s, 0);
    start_call(1, s, 0);
    stop(s);
    bool ran[] = {callers[0].ran, callers[1].ran};
    for (int i = 0; i < 2; i++)
        expect_status(&callers[i], ran[i] ? RPC_OK : RPC_STOPPED,
                      ran[i] ? "a call whose function ran before server_stop returned"
                             : "a call whose function had not run when server_stop returned");
    server_free(s);
}

static void serve_crowd(int handlers) {
    Server *s = server_start(handlers);
    int64_t began = time_now();
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < CALLERS; i++)
            start_call(i, s, SECOND);
        for (int i = 0; i < CALLERS; i++)
            expect_status(&callers[i], RPC_OK, "one of many calls made at once");
    }
    expect_time(time_now() - began, 2 * CALLERS / handlers * SECOND,
                "the time for %d calls of 1s, on %d handlers", 2 * CALLERS, handlers);
    stop_and_free(s);
}

TEST(crowd, "ten handlers answer a thousand calls", .schedules = 2, .must_free = true) {
    serve_crowd(10);
}

TEST(many_handlers, "five hundred handlers all work at once", .schedules = 2, .must_free = true) {
    serve_crowd(CALLERS);
}
