// What an M does between goroutines: housekeeping, looking for work, and sleeping when there is
// none.
//
// A wake-up that is missed here costs a millisecond and no more: the monitor runs while any P does,
// and starts an idle P for work that is waiting.
#include "live/queue.h"

enum {
    CHORE_BUDGET = 61, // switches; a prime, so that it falls in step with no program's cycle
    NUDGE_COST = 16,   // of that budget, so that goroutines that seldom switch use it up too
    BATCH = 128,       // the most that is moved between queues at once
    CONTENTION_STOLEN = 100,
};
constexpr int64_t SEARCH_TIME = 30 * MICROSECOND;
constexpr int64_t SEARCH_PAUSE = 2 * MICROSECOND;

static bool take_global(M *m) {
    if (!PEEK(live.queue.length))
        return false;
    live_lock();
    int share = live.queue.length / live.active + 1;
    Queue taken = queue_take(&live.queue, share < BATCH ? share : BATCH);
    live_unlock();
    run_queue_append(m, &taken);
    return true;
}

static void look_outside(M *m) {
    for (int i = 0; i < live.proc_count; i++)
        alarms_ring(&live.procs[i].alarms);
    if (poller_awaited() && !PEEK(live.poller)) {
        Queue ready = poller_wait(0);
        run_queue_append(m, &ready);
    }
}

// Gives a turn to those that the run-next slot and the local queue would otherwise starve.
// Preempted goroutines are in the global queue, and so come after those that time or I/O wakes.
static void do_housekeeping(M *m) {
    P *p = m->p;
    bool nudged = PEEK(p->nudged);
    if (nudged) {
        POKE(p->nudged, false);
        p->budget -= NUDGE_COST;
    }
    bool spent = p->budget <= 0;
    if (spent) {
        run_queue_lock(m, p);
        run_queue_demote(p);
        run_queue_unlock(m, p);
    }
    if (nudged)
        look_outside(m);
    else if (spent)
        alarms_ring(&p->alarms);
    if (spent) {
        p->budget = CHORE_BUDGET;
        take_global(m);
    }
}

// Takes half of a queue. The run-next goroutine is left to its own P unless that is `stuck`.
static bool steal(M *m, P *victim, bool stuck) {
    if (!PEEK(victim->queue.length) && !(stuck && PEEK(victim->run_next)))
        return false;
    run_queue_lock(m, victim);
    if (stuck && !victim->queue.first)
        run_queue_demote(victim);
    int half = (victim->queue.length + 1) / 2;
    Queue taken = queue_take(&victim->queue, half < BATCH ? half : BATCH);
    run_queue_unlock(m, victim);
    int count = taken.length;
    run_queue_append(m, &taken);
    runtime_add_contention(m, (int64_t)count * CONTENTION_STOLEN);
    return count > 0;
}

static void set_searching(M *m, bool searching) {
    if (m->searching != searching)
        __atomic_fetch_add(&live.searching, searching ? 1 : -1, __ATOMIC_RELAXED);
    m->searching = searching;
}

// Watches the other Ps for a little while, since work often comes sooner than a thread can wake.
static bool search(M *m) {
    int count = live.proc_count;
    int active = PEEK(live.active);
    if (active == 1 || (!m->searching && (!PEEK(live.eager) || 2 * PEEK(live.searching) >= active)))
        return false;
    set_searching(m, true);

    uint32_t seen[count];
    uint64_t switches = 0;
    int64_t start = sched_now();
    int64_t now = start;
    for (bool first = true; now - start < SEARCH_TIME; first = false) {
        for (int i = 0, at = sched_choose(CHOICE_SELECT, count); i < count; i++, at++) {
            P *victim = &live.procs[at % count];
            uint32_t current = PEEK(victim->switches);
            uint32_t moved = first ? 0 : current - seen[at % count];
            seen[at % count] = current;
            switches += moved;
            if (victim != m->p && steal(m, victim, !first && !moved))
                return true;
        }
        for (int64_t until = now + SEARCH_PAUSE; now < until; now = sched_now())
            CPU_RELAX();
        look_outside(m);
        if (take_global(m) || run_queue_has_work(m->p))
            return true;
    }
    // Goroutines that hand over to each other this fast leave nothing to steal.
    if ((int64_t)switches * 3 * CHATTY_NANOSECONDS > now - start)
        POKE(live.eager, false);
    return false;
}

// Waits for the network and the next alarm, and then takes a P if there is work and one is idle.
// It is called with live.lock held, and unlocks it.
static void poll_idly(M *m) {
    int64_t until = live.poll_until = alarms_earliest();
    POKE(live.poller, m);
    live_unlock();
    Queue ready = poller_wait(until);
    bool has_work = ready.first || alarms_earliest() <= sched_now();
    live_lock();
    POKE(live.poller, nullptr);
    if (!has_work || !procs_take_idle(m))
        queue_append(&live.queue, &ready);
    live_unlock();
    if (ready.first)
        run_queue_append(m, &ready);
}

static void idle(M *m) {
    set_searching(m, false);
    live_lock();
    int64_t earliest = alarms_earliest();
    if (!live.poller && live.idle_procs && (earliest != NEVER || poller_awaited())) {
        poll_idly(m);
        return;
    }
    if (live.poller && earliest < live.poll_until) {
        live.poll_until = earliest;
        poller_interrupt();
    }
    m->next_idle = live.idle_threads;
    live.idle_threads = m;
    live_unlock();
    procs_await(m);
}

// Gives up a P that does more harm than good, unless it is the last.
static void retire(M *m) {
    m->crowded = false;
    live_lock();
    if (live.active > 1) {
        POKE(live.eager, false);
        procs_release(m);
    }
    live_unlock();
}

// Returns nullptr if it is worth another try.
static G *find_work(M *m) {
    if (!m->p) {
        idle(m);
        return nullptr;
    }
    if (PEEK(m->crowded)) {
        retire(m);
        return nullptr;
    }
    do_housekeeping(m);
    G *g = run_queue_pop(m);
    if (g)
        return g;
    look_outside(m);
    if (take_global(m) || run_queue_has_work(m->p) || search(m))
        return nullptr;
    live_lock();
    if (!live.queue.first)
        procs_release(m);
    live_unlock();
    return nullptr;
}

static void run(M *m, G *g) {
    set_searching(m, false);
    if (run_queue_has_work(m->p) || PEEK(live.queue.length))
        procs_work_added();
    goroutine_await(g);
    if (!g->thread) {
        switch_from_scheduler(m, g);
        return;
    }
    live_lock();
    procs_pass(m, g->thread);
    live_unlock();
}

void schedule(void) {
    for (M *m = this_m();;) {
        G *g = m->chosen ? m->chosen : find_work(m);
        m->chosen = nullptr;
        if (g)
            run(m, g);
    }
}
