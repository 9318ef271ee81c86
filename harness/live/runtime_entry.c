// Slow path for entering the runtime. The fast path, in port.h, only adds to a counter.
//
// An M counts itself in and then reads its mode, with no fence between. A thread that changes the
// mode pays for both sides: it fences every thread, then reads the count. So either it sees the M
// inside, or the M will see the new mode. Two things rest on this. The monitor can take the P of an
// M that is outside, whatever that is doing. And while only one P is active, its M takes guards
// with a plain store.
//
// An unlocked guard holds the tag of the last P that had it, so a P notices for free when an object
// keeps moving between cores. It adds up the time lost to that, its contention. If that is a large
// part of all its time, it gives its goroutines to the other Ps, which run them faster without it.
#include "live/queue.h"

// Rough costs, in nanoseconds.
constexpr int CONTENTION_MOVE = 150;
constexpr int CONTENTION_SPIN = 40;
constexpr int CONTENTION_WINDOW = 30000;

static void set_mode(M *m, unsigned bits) {
    __atomic_fetch_or(&m->mode, bits, __ATOMIC_SEQ_CST);
}

static void clear_attention(M *m) {
    __atomic_fetch_and(&m->mode, ~(unsigned)MODE_ATTENTION, __ATOMIC_SEQ_CST);
}

void runtime_share(void) {
    M *m = live.solo;
    live.solo = nullptr;
    if (!m)
        return;
    set_mode(m, MODE_SHARED);
    if (m == this_m())
        return;
    os_fence_all();
    // It may have read the old mode and not yet marked its guard. Any later move shows that it has.
    uint64_t seen = ACQUIRE(m->activity);
    for (int round = 0; INSIDE(seen) && ACQUIRE(m->activity) == seen && !ACQUIRE(m->at_lock);)
        os_spin(round++);
}

bool runtime_revoke(M *m) {
    set_mode(m, MODE_ATTENTION);
    os_fence_all();
    return !INSIDE(ACQUIRE(m->activity));
}

void runtime_regain(M *m) {
    G *g = m->g;
    live_lock();
    thread_chase(m, false);
    live.without_p--;
    if (procs_take_idle(m)) {
        live_unlock();
        return;
    }
    g->thread = m;
    PUBLISH(g->on_cpu, false);
    queue_push(&live.queue, g);
    live_unlock();
    procs_await(m);
    g->on_cpu = true;
    if (!g->pinned)
        g->thread = nullptr;
}

M *runtime_attend(M *m) {
    if (m == &unknown_thread) {
        m = thread_adopt();
        runtime_step_in(m);
    }
    // Deeper inside, the request waits for the next entry from outside.
    while (INSIDE(m->activity) == 1 && (ACQUIRE(m->mode) & MODE_ATTENTION)) {
        if (PEEK(live.dying))
            os_sleep_for_ever();
        live_lock(); // by now the monitor has decided
        clear_attention(m);
        bool has_p = m->p != nullptr;
        live_unlock();
        if (has_p)
            switch_step_aside(m);
        else
            runtime_regain(m);
        m = this_m();
    }
    return m;
}

void runtime_crowd(M *m) {
    POKE(m->crowded, true);
    set_mode(m, MODE_ATTENTION);
}

void runtime_add_contention(M *m, int64_t nanoseconds) {
    m->contention += nanoseconds;
    if (m->contention < CONTENTION_WINDOW)
        return;
    int64_t now = sched_now();
    if (now - m->contention_since < 3 * m->contention && PEEK(live.active) > 1)
        runtime_crowd(m);
    m->contention = 0;
    m->contention_since = now;
}

[[gnu::noinline]] static void contend(M *m, unsigned *guard, unsigned found) {
    int round = 0;
    while (found == GUARD_HELD) {
        while (PEEK(*guard) == GUARD_HELD)
            os_spin(round++);
        found = __atomic_exchange_n(guard, GUARD_HELD, __ATOMIC_ACQUIRE);
    }
    runtime_add_contention(m, CONTENTION_MOVE + (int64_t)round * CONTENTION_SPIN);
}

void runtime_lock_shared(M *m, unsigned *guard) {
    unsigned found = __atomic_exchange_n(guard, GUARD_HELD, __ATOMIC_ACQUIRE);
    if (UNLIKELY(found != m->tag && found != 0))
        contend(m, guard, found);
}

void runtime_lock(unsigned *guard) {
    M *m = this_m();
    if (UNLIKELY(PEEK(m->mode) & MODE_ATTENTION))
        m = runtime_attend(m);
    runtime_lock_shared(m, guard);
}

// A woken goroutine may free the object that it waited on, so it must not run before the waker has
// unlocked that.
void runtime_leave_waking(M *m) {
    if ((m->activity & DEPTH_MASK) == (m->g ? 1 : 2)) { // the scheduler itself counts for one
        for (G *g = m->woken.first, *next = nullptr; g; g = next) {
            next = g->next;
            run_queue_push_next(m, g);
        }
        m->woken = (Queue){0};
        if (m->g)
            procs_work_added();
    }
    runtime_leave(m);
}
