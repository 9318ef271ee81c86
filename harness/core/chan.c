// Sending, receiving and closing.
//
// Invariants, leaving aside the waiters of selects that are already decided:
//   - if receivers wait, the buffer is empty; if senders wait, it is full;
//   - senders and receivers both wait only when they are one select, on an unbuffered channel;
//   - nobody waits on a closed channel.
// Whoever wakes a goroutine first finishes its operation for it, so the woken side never retries.
//
// Happens-before: an unbuffered exchange orders both ways. Each buffer slot is a relay, passed from
// send k to receive k to send k + capacity. Close comes before the receives that see it.
//
// Since waiters are served in order, a plain send and a plain receive come to the same whichever
// is first. The search is told so, and tries only the orders among sends and among receives.
#include "core/chan.h"

#include <string.h>

#include "core/timer.h"
#include "sanitizer/race.h"

static inline unsigned char *slot(Chan *c, int offset) {
    size_t index = (size_t)c->head + (size_t)offset;
    if (index >= (size_t)c->capacity)
        index -= (size_t)c->capacity;
    // Elements of size zero still get a byte each, to give every slot an address of its own.
    return c->buffer + index * (c->element_size ? c->element_size : 1);
}

static inline void advance_head(Chan *c) {
    c->head = c->head + 1 == c->capacity ? 0 : c->head + 1;
}

static inline void copy_element(const Chan *c, void *to, const void *from) {
    if (!to || c->element_size == 0)
        return;
    if (c->element_size == sizeof(int))
        memcpy(to, from, sizeof(int));
    else if (c->element_size == sizeof(void *))
        memcpy(to, from, sizeof(void *));
    else
        memcpy(to, from, c->element_size);
}

static void zero_element(const Chan *c, void *to) {
    if (to)
        memset(to, 0, c->element_size);
}

// Takes out the oldest waiter that can still be served. A select is served by one channel only.
static inline Waiter *claim_waiter(Waiter **queue) {
    for (Waiter *w; (w = *queue);) {
        waitq_remove(queue, w);
        Waiter *nobody = nullptr;
        if (!w->winner || __atomic_compare_exchange_n(w->winner, &nobody, w, false,
                                                      __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            return w;
    }
    return nullptr;
}

static bool has_waiter(const Waiter *first) {
    for (const Waiter *w = first; w; w = w->next == first ? nullptr : w->next)
        if (!w->winner || !__atomic_load_n(w->winner, __ATOMIC_ACQUIRE))
            return true;
    return false;
}

static inline void wake(Waiter *w, bool delivered) {
    w->delivered = delivered;
    sched_ready(w->g);
}

bool chan_can_send(const Chan *c) {
    return c->closed || c->length < c->capacity || has_waiter(c->receivers);
}

bool chan_can_recv(Chan *c) {
    if (c->timer)
        timer_catch_up(c->timer);
    return c->closed || c->length > 0 || has_waiter(c->senders);
}

// A timer has no goroutine, so its value carries only the order of whoever set it.
static inline void relay(const Chan *c, G *g, void *place) {
    if (c->timer)
        race_acquire_as(sched_fiber(g), c->timer);
    else
        race_relay_as(sched_fiber(g), place);
    sched_depend(place, g, false);
    sched_contribute(place, g);
}

static inline void meet(G *parked) {
    race_meet(sched_fiber(parked));
    sched_contribute(parked, parked);
    sched_depend(parked, sched_current(), false);
}

// `side` is nullptr if the operation changes nothing.
static inline void conflict_only_on(const Chan *c, Waiter *const *side) {
    if (c->timer)
        return;
    sched_untouch(c);
    bool only_looks = !side || chan_is_signal(c);
    sched_touch_as(c, only_looks ? TOUCH_READ : TOUCH_TALLY);
    if (!only_looks)
        sched_touch(side);
}

ChanResult chan_try_send(Chan *c, const void *value) {
    if (c->closed)
        return CHAN_CLOSED;

    Waiter *receiver = claim_waiter(&c->receivers);
    if (!receiver && c->length == c->capacity)
        return CHAN_WOULD_BLOCK;

    sched_progress();
    if (receiver && c->capacity == 0)
        meet(receiver->g);
    else if (!c->timer)
        relay(c, sched_current(), slot(c, c->length));

    if (!receiver) {
        copy_element(c, slot(c, c->length++), value);
        return CHAN_DONE;
    }
    if (c->capacity > 0) { // the value skips the buffer, but still uses up a slot's turn
        relay(c, receiver->g, slot(c, 0));
        advance_head(c);
    }
    copy_element(c, receiver->element, value);
    wake(receiver, true);
    return CHAN_DONE;
}

ChanResult chan_try_recv(Chan *c, void *into) {
    if (c->timer)
        timer_catch_up(c->timer);

    Waiter *sender = claim_waiter(&c->senders);
    if (c->length > 0) {
        unsigned char *oldest = slot(c, 0);
        relay(c, sched_current(), oldest);
        copy_element(c, into, oldest);
        advance_head(c);
        if (sender) { // the buffer was full, so the slot just emptied is now its last
            relay(c, sender->g, oldest);
            copy_element(c, oldest, sender->element);
        } else {
            c->length--;
        }
        if (c->timer)
            timer_taken(c->timer);
    } else if (sender) {
        meet(sender->g);
        copy_element(c, into, sender->element);
    } else if (c->closed) {
        race_acquire(&c->closed);
        zero_element(c, into);
        return CHAN_CLOSED;
    } else {
        return CHAN_WOULD_BLOCK;
    }
    sched_progress();
    if (sender)
        wake(sender, true);
    return CHAN_DONE;
}

void chan_finish_send(const Chan *c, const void *value, bool delivered) {
    if (!delivered) {
        sched_mention(MENTION_CLOSED, c->closed_at);
        sched_fail(failure_send_on_closed());
    }
    sched_note(NOTE_SENT, c, (intptr_t)value);
}

void chan_finish_recv(const Chan *c, void *into, size_t size, bool delivered) {
    if (into && size)
        sched_access(into, size, true);
    sched_note(delivered ? NOTE_RECEIVED : NOTE_DRAINED, c, 0);
}

// Unlocks c and waits for the other side. Returns false if c was closed instead.
static inline bool block(Chan *c, Waiter **queue, void *element, WaitReason reason) {
    Waiter w = {.g = sched_current(), .object = c, .element = element};
    waitq_push(queue, &w);
    guard_unlock(&c->guard);
    sched_park(reason, &w, NEVER);
    return w.delivered;
}

[[noreturn]] static void block_for_ever(WaitReason reason) {
    for (;;)
        sched_park(reason, nullptr, NEVER);
}

void chanlab_chan_send(Chan *c, const void *value) {
    sched_point(OP_SEND, c);
    if (!c)
        block_for_ever(WAIT_SEND_NIL);
    chan_check(c);
    chan_check_writable(c);
    sched_access(&c->open, 1, false);

    guard_lock(&c->guard);
    sched_note_sending(c->made_at);
    conflict_only_on(c, &c->senders);
    ChanResult result = chan_try_send(c, value);
    bool delivered = result == CHAN_DONE;
    if (result == CHAN_WOULD_BLOCK)
        delivered = block(c, &c->senders, (void *)value, WAIT_SEND);
    else
        guard_unlock(&c->guard);
    chan_finish_send(c, value, delivered);
    if (result != CHAN_WOULD_BLOCK)
        sched_did_not_wait();
}

bool chanlab_chan_recv(Chan *c, void *into) {
    sched_point(OP_RECV, c);
    if (!c)
        block_for_ever(WAIT_RECV_NIL);
    chan_check(c);
    size_t size = c->element_size; // c may be freed by the time this goroutine runs again

    guard_lock(&c->guard);
    conflict_only_on(c, c->closed && c->length == 0 ? nullptr : &c->receivers);
    ChanResult result = chan_try_recv(c, into);
    bool delivered = result == CHAN_DONE;
    if (result == CHAN_WOULD_BLOCK)
        delivered = block(c, &c->receivers, into, WAIT_RECV);
    else
        guard_unlock(&c->guard);
    chan_finish_recv(c, into, size, delivered);
    if (result != CHAN_WOULD_BLOCK)
        sched_did_not_wait();
    return delivered;
}

void(chan_close)(void *channel) {
    Chan *c = channel;
    sched_point(OP_CLOSE, c);
    if (!c)
        sched_fail(failure_close_of_nil());
    chan_check(c);
    chan_check_writable(c);

    guard_lock(&c->guard);
    if (c->closed) {
        sched_mention(MENTION_FIRST_CLOSED, c->closed_at);
        sched_fail(failure_close_of_closed());
    }
    sched_access(&c->open, 1, true);
    race_release(&c->closed);
    c->closed = true;
    c->closed_at = CALLER;
    sched_progress();
    for (Waiter *w; (w = claim_waiter(&c->receivers));) {
        race_acquire_as(sched_fiber(w->g), &c->closed);
        zero_element(c, w->element);
        wake(w, false);
    }
    for (Waiter *w; (w = claim_waiter(&c->senders));)
        wake(w, false);
    guard_unlock(&c->guard);
}

bool chan_has_waiters(const Chan *c) {
    return has_waiter(c->senders) || has_waiter(c->receivers);
}
