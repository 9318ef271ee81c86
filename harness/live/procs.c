// Which M has which P.
//
// An idle P has an empty run queue. Its alarms are rung by whichever M has time for them.
#include "live/queue.h"

void live_lock(void) {
    M *m = this_m();
    PUBLISH(m->at_lock, true);
    os_lock(&live.lock);
    POKE(m->at_lock, false);
}

void live_unlock(void) {
    os_unlock(&live.lock);
}

static void go_solo(M *m) {
    live.solo = m;
    __atomic_fetch_and(&m->mode, ~(unsigned)MODE_SHARED, __ATOMIC_SEQ_CST);
}

// The P is counted as active already, and no other is solo.
static void attach(P *p, M *m) {
    p->m = m;
    m->p = p;
    m->tag = 2 * (unsigned)(p - live.procs + 1);
    m->crowded = false;
    POKE(m->mode, MODE_SHARED | (live.dying ? MODE_ATTENTION : 0));
    POKE(p->switches, p->switches + 1);
    if (live.active == 1)
        go_solo(m);
    if (m != this_m()) {
        PUBLISH(m->wakeup, 1);
        os_wake(&m->wakeup);
    }
}

static P *detach(M *m) {
    P *p = m->p;
    p->m = nullptr;
    POKE(m->p, nullptr);
    if (live.solo == m)
        live.solo = nullptr;
    return p;
}

void procs_await(M *m) {
    while (!ACQUIRE(m->wakeup))
        os_wait(&m->wakeup, 0, NEVER);
    POKE(m->wakeup, 0);
}

bool procs_take_idle(M *m) {
    P *p = live.idle_procs;
    if (!p)
        return false;
    live.idle_procs = p->next_idle;
    runtime_share();
    POKE(live.active, live.active + 1);
    attach(p, m);
    monitor_wake();
    return true;
}

static bool procs_start_idle(void) {
    M *m = live.idle_procs ? thread_spare() : nullptr;
    if (!m)
        return false;
    m->searching = true;
    __atomic_fetch_add(&live.searching, 1, __ATOMIC_RELAXED);
    return procs_take_idle(m);
}

void procs_wake(void) {
    live_lock();
    if (!PEEK(live.searching) && !procs_start_idle() && live.idle_procs)
        POKE(live.eager, false); // no more threads can be had
    live_unlock();
}

void procs_release(M *m) {
    P *p = detach(m);
    // The caller may have no P, and so cannot wait for a guard in the usual way.
    for (int round = 0; __atomic_exchange_n(&p->guard, GUARD_HELD, __ATOMIC_ACQUIRE) == GUARD_HELD;)
        os_spin(round++);
    run_queue_demote(p);
    queue_append(&live.queue, &p->queue);
    PUBLISH(p->guard, 0);

    p->next_idle = live.idle_procs;
    live.idle_procs = p;
    POKE(live.active, live.active - 1);
    for (int i = 0; live.active == 1 && i < live.proc_count; i++)
        if (live.procs[i].m)
            go_solo(live.procs[i].m);
}

void procs_pass(M *from, M *to) {
    attach(detach(from), to);
}

void procs_hand_off(M *m) {
    M *spare = thread_spare();
    if (spare)
        procs_pass(m, spare);
    else
        procs_release(m); // the monitor tries again
}
