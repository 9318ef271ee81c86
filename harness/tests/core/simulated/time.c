// Timers and tickers, to the nanosecond of virtual time.
#include "gotest.h"

static bool has_value(chan(int64_t) c) {
    return chan_select(on_recv(c, nullptr), on_default) == 0;
}

static int64_t next_value(chan(int64_t) c) {
    int64_t value = 0;
    expect(chan_recv(c, &value), "a timer's channel is never closed");
    return value;
}

TEST(time_passes_only_while_all_wait, "pass") {
    int64_t start = time_now();
    go_yield();
    time_sleep(-1);
    expect_time(time_now() - start, 0, "running takes no time");
    time_sleep(1000 * HOUR + 1);
    expect_time(time_now() - start, 1000 * HOUR + 1, "a sleep is exact");
}

TEST(a_timer_sends_the_time_that_it_was_due, "pass") {
    int64_t start = time_now();
    Timer *t = timer_new(SECOND);
    time_sleep(SECOND - 1);
    expect(!has_value(t->c), "a nanosecond early");
    time_sleep(MINUTE);
    expect_time(next_value(t->c) - start, SECOND, "however late it is received");
}

TEST(a_timer_is_ready_at_its_very_instant, "pass") {
    Timer *t = timer_new(SECOND);
    time_sleep(SECOND);
    expect(has_value(t->c), "whichever of the two wakes first");
    expect(!has_value(t->c), "once");
}

TEST(timers_fire_in_order_of_time, "pass") {
    enum { N = 12 };
    SelectCase cases[N];
    Timer *timers[N];
    for (int i = 0; i < N; i++) {
        timers[i] = timer_new((i * 5 % N + 1) * SECOND);
        cases[i] = on_recv(timers[i]->c, nullptr);
    }
    int stopped = choose(0, N - 1);
    timer_stop(timers[stopped]);
    for (int rank = 0; rank < N; rank++)
        if (rank != stopped * 5 % N)
            expect_eq(chan_select_array(cases, N) * 5 % N, rank, "the earliest left");
}

static void reset_later(Timer *t) {
    time_sleep(SECOND);
    expect(timer_reset(t, 2 * SECOND), "it was running");
}

TEST(reset_moves_a_waiting_receiver, "pass") {
    int64_t start = time_now();
    Timer *t = timer_new(one_of(2 * SECOND, HOUR));
    go(reset_later, t);
    expect_time(next_value(t->c) - start, 3 * SECOND, "the new time");
    expect_time(time_now() - start, 3 * SECOND, "when it arrives");
}

static bool stopped_in_time;

static void stop_at_the_instant(Timer *t) {
    time_sleep(SECOND);
    stopped_in_time = timer_stop(t);
}

TEST(stop_and_receive_never_both_win, "pass") {
    Timer *t = timer_new(SECOND);
    Timer *later = timer_new(MINUTE);
    Task *stopper = task_start(stop_at_the_instant, t);
    bool received = chan_select(on_recv(t->c, nullptr), on_recv(later->c, nullptr)) == 0;
    task_wait(stopper);
    expect(received != stopped_in_time, "exactly one of them has the value");
    timer_free(later);
}

TEST(the_longest_duration_does_not_wrap, "pass") {
    Timer *t = timer_new(INT64_MAX);
    Ticker *ticker = ticker_new(INT64_MAX);
    time_sleep(1000 * HOUR);
    expect(!has_value(t->c) && !has_value(ticker->c), "not yet");
    expect(timer_stop(t), "it was running");
    ticker_free(ticker);
}

TEST(a_ticker_drops_ticks_and_keeps_its_phase, "pass") {
    int64_t start = time_now();
    Ticker *t = ticker_new(SECOND);
    expect_time(next_value(t->c) - start, SECOND, "the first tick");
    time_sleep(4 * SECOND + 500 * MILLISECOND);
    expect_time(next_value(t->c) - start, 2 * SECOND, "the one tick that was kept");
    expect(!has_value(t->c), "the others were dropped");
    expect_time(next_value(t->c) - start, 6 * SECOND, "back on the beat");
    expect_time(time_now() - start, 6 * SECOND, "when it arrives");
    ticker_free(t);
}

TEST(ticker_reset_starts_afresh, "pass") {
    int64_t start = time_now();
    Ticker *t = ticker_new(SECOND);
    time_sleep(1500 * MILLISECOND);
    if (choose(0, 1))
        ticker_stop(t);
    ticker_reset(t, 2 * SECOND);
    expect_time(next_value(t->c) - start, 3500 * MILLISECOND, "no old tick, then a whole period");
    expect_time(next_value(t->c) - start, 5500 * MILLISECOND, "and the next");
    ticker_stop(t);
}

static void take_a_tick(Ticker *t) {
    next_value(t->c);
}

TEST(each_tick_goes_to_one_receiver, "pass") {
    int64_t start = time_now();
    Ticker *t = ticker_new(SECOND);
    Task *other = task_start(take_a_tick, t);
    take_a_tick(t);
    task_wait(other);
    expect_time(time_now() - start, 2 * SECOND, "two ticks");
    ticker_free(t);
}

TEST(an_ignored_ticker_hides_no_deadlock, "deadlock: deadlock") {
    ticker_new(MILLISECOND);
    chan_recv(chan_make(int, 0), nullptr);
}

TEST(a_running_timer_leaks, "leak: timer_left | is_ticker=False | MENTION_STARTED") {
    timer_new(SECOND);
}

TEST(a_running_ticker_leaks, "leak: timer_left | is_ticker=True") {
    ticker_new(SECOND);
}

TEST(a_timer_that_fired_unheard_does_not_leak, "pass") {
    timer_new(SECOND);
    time_sleep(MINUTE);
}
