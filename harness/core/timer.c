// Timers and tickers, as in Go 1.23.
//
// A timer feeds a channel with one hidden slot. Stop and reset empty that slot, so no stale value
// arrives after them. A due timer fires when its alarm rings or when a receiver looks, whichever is
// first. A ticker whose tick has not been taken sets no alarm, so an ignored ticker costs nothing
// and cannot hide a deadlock.
#include "core/timer.h"

#include "sanitizer/race.h"

// The first tick after the present.
static int64_t next_tick(const TimerState *t) {
    int64_t late = sched_now() - t->when;
    return late < 0 ? t->when : deadline_after(t->period - late % t->period);
}

void timer_catch_up(TimerState *t) {
    if (t->when == NEVER || t->channel->length > 0 || t->when > sched_now())
        return;
    int64_t due = t->when;
    t->when = t->period ? next_tick(t) : NEVER;
    chan_try_send(t->channel, &due);
    sched_set_alarm(&t->alarm, t->channel->length > 0 ? NEVER : t->when);
}

void timer_taken(TimerState *t) {
    if (t->when == NEVER)
        return;
    // Ticks that fell due while the slot was full are dropped.
    t->when = next_tick(t);
    sched_set_alarm(&t->alarm, t->when);
}

void timer_alarm(Alarm *alarm) {
    TimerState *t = timer_of(alarm);
    sched_touch(t->channel);
    if (t->freed)
        return;
    guard_lock(&t->channel->guard);
    timer_catch_up(t);
    guard_unlock(&t->channel->guard);
}

// Sets the next firing and returns whether a value was pending.
static bool set(TimerState *t, int64_t when, int64_t period) {
    guard_lock(&t->channel->guard);
    bool pending = timer_pending(t);
    t->channel->length = 0;
    t->when = t->set_for = when;
    t->period = period;
    if (when != NEVER)
        race_release(t);
    sched_set_alarm(&t->alarm, when);
    guard_unlock(&t->channel->guard);
    return pending;
}

static void *make(int64_t duration, int64_t period, const void *site) {
    TimerState *t = sched_alloc(sizeof *t, MADE_TIMER, site);
    *t = (TimerState){.channel = chan_new(sizeof(int64_t), 1, site), .when = NEVER};
    t->channel->timer = t;
    set(t, deadline_after(duration), period);
    return t;
}

static TimerState *state_of(void *timer) {
    TimerState *t = timer;
    if (!t || (uintptr_t)t == UNSET_POINTER)
        sched_fail(failure_unset_timer());
    return t;
}

static void check_not_freed(const TimerState *t) {
    if (!t->freed)
        return;
    sched_mention(MENTION_MADE, t->channel->made_at);
    sched_mention(MENTION_FREED, t->channel->released_at);
    sched_fail(failure_freed_timer());
}

// Declares `t` and makes the scheduling point that every operation on a timer begins with.
#define ENTER(timer)                                                                               \
    TimerState *t = state_of(timer);                                                               \
    sched_point(OP_TIMER, t->channel);                                                             \
    check_not_freed(t)

static void destroy(TimerState *t, const void *site) {
    set(t, NEVER, 0);
    t->freed = true;
    Chan *c = t->channel;
    guard_lock(&c->guard); // a receiver that has retained the channel may be looking at the timer
    c->timer = nullptr;
    c->released_at = site;
    guard_unlock(&c->guard);
    sched_free(t, site);
    chan_drop(c, site);
}

Timer *timer_new(int64_t duration) {
    return make(duration, 0, CALLER);
}

bool timer_stop(Timer *timer) {
    ENTER(timer);
    return set(t, NEVER, 0);
}

bool timer_reset(Timer *timer, int64_t duration) {
    ENTER(timer);
    return set(t, deadline_after(duration), 0);
}

void timer_free(Timer *timer) {
    if (!timer)
        return;
    ENTER(timer);
    destroy(t, CALLER);
}

Ticker *ticker_new(int64_t period) {
    if (period <= 0)
        sched_fail(failure_ticker_period(false));
    return make(period, period, CALLER);
}

void ticker_stop(Ticker *ticker) {
    ENTER(ticker);
    set(t, NEVER, 0);
}

void ticker_reset(Ticker *ticker, int64_t period) {
    if (period <= 0)
        sched_fail(failure_ticker_period(true));
    ENTER(ticker);
    set(t, deadline_after(period), period);
}

void ticker_free(Ticker *ticker) {
    if (!ticker)
        return;
    ENTER(ticker);
    destroy(t, CALLER);
}

int64_t time_now(void) {
    sched_point(OP_NOW, nullptr);
    return sched_read_clock();
}

void time_sleep(int64_t duration) {
    if (duration <= 0) {
        sched_give_way();
        return;
    }
    sched_point(OP_SLEEP, nullptr);
    sched_park(WAIT_SLEEP, nullptr, deadline_after(duration));
}
