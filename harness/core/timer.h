// The state behind a Timer or a Ticker.
#pragma once

#include "core/chan.h"

typedef struct TimerState {
    Chan *channel; // first, so that this is also a Timer and a Ticker
    Alarm alarm;

    // The channel's guard protects these.
    int64_t when;    // the next firing, or NEVER if there is none to come
    int64_t period;  // 0 for a Timer
    int64_t set_for; // when the latest start or reset was due
    bool freed;
} TimerState;

static inline TimerState *timer_of(const Alarm *alarm) {
    return (TimerState *)((char *)alarm - offsetof(TimerState, alarm));
}

// The scheduler calls this when an alarm is due.
void timer_alarm(Alarm *alarm);

// Whether stopping t would still prevent a value from being received.
static inline bool timer_pending(const TimerState *t) {
    return t->when != NEVER || t->channel->length > 0;
}

// A receiver calls these with the channel's guard held: before it looks, and after it has taken.
void timer_catch_up(TimerState *t);
void timer_taken(TimerState *t);
