// Making, counting and freeing channels.
//
// The memory goes when the last reference and the last pin have gone. An operation that has been
// completed by its partner needs no reference, even if its goroutine has not run again yet.
#include <limits.h>

#include "core/chan.h"

Chan *chan_new(size_t element_size, long capacity, const void *site) {
    size_t bytes = 0;
    if (capacity < 0 || capacity > INT_MAX ||
        __builtin_mul_overflow(element_size ? element_size : 1, (size_t)capacity, &bytes))
        sched_fail(failure_channel_size());
    Chan *c = sched_alloc(sizeof *c + bytes, MADE_CHANNEL, site);
    *c = (Chan){.magic = CHAN_MAGIC,
                .capacity = (int)capacity,
                .element_size = element_size,
                .made_at = site,
                .references = 1};
    return c;
}

Chan *chanlab_chan_make(size_t element_size, long capacity) {
    return chan_new(element_size, capacity, CALLER);
}

void chan_fail_unusable(const Chan *c) {
    if ((uintptr_t)c == UNSET_POINTER)
        sched_fail(failure_unset_channel());
    if (c->magic != CHAN_MAGIC)
        sched_fail(failure_not_a_channel());
    sched_mention(MENTION_MADE, c->made_at);
    sched_mention(MENTION_RELEASED, c->released_at);
    sched_fail(failure_released_channel());
}

int chan_list_awaited(WaitReason reason, const Waiter *waiters, const void **made_at, int room) {
    int count = 0;
    for (const Waiter *w = waiters; chan_is_awaited(reason) && w && count < room; w = w->also)
        made_at[count++] = ((const Chan *)w->object)->made_at;
    return count;
}

static void unlock_and_collect(Chan *c) {
    bool unused = c->references == 0 && c->pins == 0;
    guard_unlock(&c->guard);
    if (unused)
        sched_free(c, c->released_at);
}

void chan_unpin(Chan *c) {
    c->pins--;
    unlock_and_collect(c);
}

void chan_drop(Chan *c, const void *site) {
    guard_lock(&c->guard);
    sched_touch_as(&c->references, c->references > 1 ? TOUCH_TALLY : TOUCH_WRITE);
    if (--c->references == 0) {
        c->released_at = site;
        if (chan_has_waiters(c)) {
            sched_mention(MENTION_MADE, c->made_at);
            sched_fail(failure_released_under_waiter());
        }
    }
    unlock_and_collect(c);
}

void(chan_retain)(void *channel) {
    Chan *c = channel;
    if (!c)
        return;
    sched_point(OP_RETAIN, c);
    chan_check(c);
    // To the search, retains commute with each other, as do releases other than the last.
    sched_untouch(c);
    sched_touch_as(&c->references, TOUCH_READ);
    guard_lock(&c->guard);
    c->references++;
    guard_unlock(&c->guard);
}

void(chan_release)(void *channel) {
    Chan *c = channel;
    if (!c)
        return;
    sched_point(OP_RELEASE, c);
    chan_check(c);
    if (c->timer && c->references == 1)
        sched_fail(failure_timer_channel_released());
    if (!SCHED_HAS_THREADS && c->references > 1)
        sched_untouch(c);
    chan_drop(c, CALLER);
}

int(chan_len)(void *channel) {
    Chan *c = channel;
    if (!c)
        return 0;
    sched_point(OP_LEN, c);
    chan_check(c);
    // As in Go, a timer's channel looks unbuffered, which is why no stale value can be seen in it.
    return c->timer ? 0 : __atomic_load_n(&c->length, __ATOMIC_RELAXED);
}

int(chan_cap)(void *channel) {
    Chan *c = channel;
    if (!c)
        return 0;
    sched_point(OP_LEN, c);
    chan_check(c);
    return c->timer ? 0 : c->capacity;
}
