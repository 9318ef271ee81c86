// A channel's fields, and the steps that send, receive, select and timers share.
#pragma once

#include "core/waitq.h"
#include "go.h"

typedef struct chanlab_chan Chan;

struct chanlab_chan {
    // Fixed when the channel is made.
    unsigned magic;
    int capacity;
    size_t element_size;
    const void *made_at;
    struct TimerState *timer; // the timer that feeds it, if any

    unsigned guard; // protects all below
    int references;
    int pins; // selects that have yet to take their waiters out; they keep the memory alive
    int length, head;
    Waiter *senders, *receivers;
    const void *closed_at, *released_at;
    bool closed;
    char open; // to the race detector, a send reads this and close writes it

    alignas(16) unsigned char buffer[];
};

#define CHAN_MAGIC 0x4348414EU

Chan *chan_new(size_t element_size, long capacity, const void *site);
void chan_drop(Chan *c, const void *site); // drops a reference
void chan_unpin(Chan *c);                  // drops a pin, and unlocks the guard
[[noreturn]] void chan_fail_unusable(const Chan *c);

// Stops the program unless c, which is not nil, is a channel that may still be used.
static inline void chan_check(const Chan *c) {
    if ((uintptr_t)c == UNSET_POINTER || c->magic != CHAN_MAGIC || c->references == 0)
        chan_fail_unusable(c);
}

static inline void chan_check_writable(const Chan *c) {
    if (c->timer)
        sched_fail(failure_timer_channel_written());
}

// A channel that is only ever closed, as a signal, serves its receivers all at once. Their order
// does not matter, so to the search they only read it.
static inline bool chan_is_signal(const Chan *c) {
    return !c->timer && !sched_has_seen_sending(c->made_at);
}

static inline void chan_touch(const Chan *c) {
    sched_touch_as(c, chan_is_signal(c) ? TOUCH_READ : TOUCH_WRITE);
}

// Whether a goroutine that is parked for this reason has channels for its waiters' objects.
static inline bool chan_is_awaited(WaitReason reason) {
    return reason == WAIT_SEND || reason == WAIT_RECV || reason == WAIT_SELECT;
}

// Lists where the channels that a parked goroutine waits on were made, and returns how many.
int chan_list_awaited(WaitReason reason, const Waiter *waiters, const void **made_at, int room);

typedef enum { CHAN_WOULD_BLOCK, CHAN_DONE, CHAN_CLOSED } ChanResult;

// These need c's guard held.
bool chan_has_waiters(const Chan *c);
bool chan_can_send(const Chan *c);
bool chan_can_recv(Chan *c);
ChanResult chan_try_send(Chan *c, const void *value);
ChanResult chan_try_recv(Chan *c, void *into);

// The last part of a send or a receive, run by its own goroutine with no guard held.
void chan_finish_send(const Chan *c, const void *value, bool delivered);
void chan_finish_recv(const Chan *c, void *into, size_t size, bool delivered);
