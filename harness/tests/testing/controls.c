// gotest.h's hold on the schedule, and the mocks of gomock.h.
#include <limits.h>

#include "gomock.h"

static int steps;

static void step_then_sleep(void *) {
    for (int i = 0; i < 3; i++) {
        go_yield();
        atomically {
            steps++;
        }
    }
    time_sleep(SECOND);
}

TEST(wait_blocked_waits_for_all_and_no_time_passes, "pass") {
    int64_t start = time_now();
    wait_blocked();
    go(step_then_sleep, nullptr);
    go(step_then_sleep, nullptr);
    wait_blocked();
    atomically {
        expect_eq(steps, 6, "both ran until they blocked");
    }
    expect_time(time_now() - start, 0, "the wait");
}

static void poll_until_closed(chan(int) c) {
    while (chan_select(on_recv(c, nullptr), on_default) == 1) {
    }
}

TEST(wait_blocked_outlasts_a_spinner, "pass", .schedules = 8) {
    chan(int) c = chan_make(int, 0);
    go(poll_until_closed, c);
    wait_blocked();
    chan_close(c);
}

TEST(choices_stay_in_range, "pass") {
    int value = choose(-2, 1);
    expect(value >= -2 && value <= 1, "choose gave %d", value);
    expect_eq(choose(INT_MAX, INT_MAX), INT_MAX, "the only value");
    int64_t picked = one_of(3, HOUR);
    expect(picked == 3 || picked == HOUR, "one_of gave something else");
}

TEST(choices_reach_every_value, "wrong: reached") {
    expect(choose(-2, 1) != 1 || choose(5, 9) != 5 || one_of(1, HOUR, 3) != HOUR, "reached");
}

TEST(choices_shrink_to_the_first, "wrong: chose 10 and 4") {
    int first = choose(10, 20);
    fail("chose %d and %d", first, (int)one_of(4, 3, 2));
}

TEST(an_empty_range, "panic: choice_size | count=0") {
    choose(1, 0);
}

static void nap(void *) {
    time_sleep(SECOND);
}

TEST(counts_leave_out_tasks, "pass") {
    Task *task = task_start(nap, nullptr);
    go(nap, nullptr);
    go(nap, nullptr);
    expect_eq(goroutines_alive(), 2, "alive");
    expect(!task_done(task), "the task sleeps");
    time_sleep(MINUTE);
    expect(task_done(task), "the task has ended");
    task_wait(task);
    task_wait(task);
    expect_eq(goroutines_alive(), 0, "alive after they end");
    go(nap, nullptr);
    expect_eq(goroutines_started(), 3, "started");
    expect_eq(goroutines_peak(), 2, "peak");
}

TEST(timers_running_counts_those_to_come, "pass") {
    go(nap, nullptr);
    Timer *timer = timer_new(SECOND);
    Ticker *ticker = ticker_new(SECOND);
    timer_free(timer_new(SECOND));
    expect_eq(timers_running(), 2, "a timer and a ticker; a sleep is neither");
    chan_recv(timer->c, nullptr);
    expect_eq(timers_running(), 1, "the ticker");
    ticker_stop(ticker);
    expect_eq(timers_running(), 0, "none");
}

static void block(void *) {
    chan_recv(chan_make(int, 0), nullptr);
}

TEST(a_stuck_task_is_a_deadlock, "deadlock: goroutine 1 [join]:") {
    task_wait(task_start(block, nullptr));
}

TEST(a_forgotten_task_leaks, "leak: goroutines_left | count=1") {
    task_start(block, nullptr);
}

static Gauge gauge;

static void enter_and_leave(void *) {
    atomically {
        expect_eq(gauge_enter(&gauge), 1, "nobody else is inside");
        atomically {
            go_yield();
        }
        gauge_leave(&gauge);
    }
}

TEST(atomically_is_one_step, "pass") {
    go(enter_and_leave, nullptr);
    enter_and_leave(nullptr);
}

static void look_then_add(void *) {
    int before = 0;
    atomically {
        before = steps;
    }
    atomically {
        steps = before + 1;
    }
}

TEST(two_atomicallys_are_two_steps, "wrong: expected=2") {
    Task *task = task_start(look_then_add, nullptr);
    look_then_add(nullptr);
    task_wait(task);
    expect_eq(steps, 2, "updates");
}

TEST(atomically_must_not_block, "panic: blocks_in_atomically") {
    atomically {
        time_sleep(SECOND);
    }
}

static EventLog events;

TEST(the_log_keeps_order_and_times, "pass") {
    expect_eq(log_find(&events, LOG_ANY, LOG_ANY), -1, "an empty log");
    for (int i = 0; i < 70; i++) {
        log_add(&events, i % 2, i);
        time_sleep(SECOND);
    }
    expect_eq(log_count(&events, 1, LOG_ANY), 35, "by what");
    expect_eq(log_count(&events, LOG_ANY, 69), 1, "by who");
    expect_eq(log_find(&events, 1, LOG_ANY), 1, "the first");
    expect_eq(log_find(&events, 1, 2), -1, "both must match");
    for (int i = 0; i < events.count; i++)
        expect(events.entries[i].who == i && events.entries[i].time == i * SECOND, "entry %d", i);
}

static Gate gate;
static MockServer server = {.latency = SECOND, .failures = 2, .gate = &gate};

static void call(void *) {
    log_add(&events, mock_serve(&server), 0);
}

TEST(a_server_holds_delays_and_fails, "pass", .must_free = true) {
    int64_t start = time_now();
    for (int i = 0; i < 3; i++)
        go(call, nullptr);
    time_sleep(MINUTE);
    wait_blocked();
    expect(gate.waiting == 3 && server.calls.now == 3, "all are held at the gate");
    gate_open(&gate);
    time_sleep(MINUTE);
    expect_time(events.entries[0].time, MINUTE + SECOND, "the latency follows the gate");
    expect_eq(log_count(&events, false, LOG_ANY), 2, "failures");
    expect(mock_serve(&server), "later calls succeed, through the open gate");
    expect_time(time_now() - start, 2 * MINUTE + SECOND, "the latency");
    expect(server.calls.now == 0 && server.calls.peak == 3 && server.calls.total == 4, "the gauge");
    expect_eq(gate.waiting, 0, "waiting at an open gate");
    server.failures = ALWAYS;
    expect(!mock_serve(&server), "it always fails");
}

static MockServer instant;

static void call_instant(void *) {
    mock_serve(&instant);
}

TEST(calls_with_no_latency_can_overlap, "wrong: actual=2") {
    go(call_instant, nullptr);
    call_instant(nullptr);
    wait_blocked();
    expect_le(instant.calls.peak, 1, "calls at once");
}

TEST(a_closed_gate_is_a_deadlock, "deadlock: goroutine 1 [held by the test]:") {
    gate_pass(&gate);
}
