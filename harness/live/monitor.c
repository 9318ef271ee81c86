// The monitor: a thread without a P that looks at the others about once a millisecond, and sleeps
// while none is active. It
//   - takes the P of a goroutine that is blocked in the kernel, or has had its time slice;
//   - tells busy Ps of due alarms and network events, and starts idle Ps for work that waits;
//   - gives idle stacks back, and notices a total deadlock.
//
// C code cannot be moved to another thread at an arbitrary instruction, so a goroutine that loses
// its P keeps its thread. It runs on with no P until it next enters the runtime, or until a signal
// finds it in the program's own code (signals.c), and then waits there for a P.
#include <stdlib.h>

#include "live/inspect.h"
#include "live/queue.h"

constexpr int64_t SHORTEST_PAUSE = 20 * MICROSECOND;
constexpr int64_t LONGEST_PAUSE = MILLISECOND;
constexpr int64_t OVERLAP_PERIOD = 3 * MILLISECOND;
constexpr int64_t SHORTEST_TRIAL_PERIOD = 4 * MILLISECOND;
constexpr int64_t LONGEST_TRIAL_PERIOD = 128 * MILLISECOND;
// How often the program's own threads and signal handlers are counted, while all else is asleep.
constexpr int64_t STRANGER_PERIOD = 100 * MILLISECOND;

// A P as it was at the last look.
typedef struct {
    const M *m;
    uint32_t switches;
    uint64_t activity;
    int64_t since; // when its goroutine was first seen running
    int64_t cpu_time;
    bool chatty;
} Sighting;

static Sighting sightings[MAX_PROCS];
static unsigned asleep; // set under live.lock
static int outsiders;   // threads that have no M and will wake no goroutine
static int64_t last_look;

void monitor_wake(void) {
    if (!asleep)
        return;
    POKE(asleep, 0);
    os_wake(&asleep);
}

// Returns whether the P changed hands. If not, a goroutine that is inside gives way by itself.
static bool take_p(P *p, M *m, const Sighting *seen) {
    live_lock();
    bool taken = p->m == m && PEEK(p->switches) == seen->switches && runtime_revoke(m);
    if (taken) {
        live.without_p++;
        POKE(p->nudged, true);
        p->budget = 0;
        thread_chase(m, true);
        procs_hand_off(m);
    }
    live_unlock();
    return taken;
}

typedef struct {
    M *chatty;        // one that is
    bool backlog;     // some P that is not has goroutines waiting
    int64_t cpu_time; // that all used
    bool handed_off;
} Findings;

static void look_at(P *p, int64_t now, bool others_wait, Findings *found) {
    Sighting *seen = &sightings[p - live.procs];
    M *m = PEEK(p->m);
    Sighting before = *seen;
    seen->m = m;
    if (!m)
        return;
    seen->switches = PEEK(p->switches);
    seen->activity = PEEK(m->activity);
    seen->cpu_time = os_clock(m->cpu_clock);
    bool has_work = run_queue_has_work(p);
    if (others_wait || has_work)
        POKE(p->nudged, true);
    bool switched = m != before.m || seen->switches != before.switches;
    if (switched)
        seen->since = now;

    // By processor time, so that a thread is not misjudged while it waits for a core.
    int64_t used = m == before.m ? seen->cpu_time - before.cpu_time : 0;
    int64_t entries = (int64_t)((seen->activity - before.activity) / ONE_ENTRY);
    if (used >= SHORTEST_PAUSE)
        seen->chatty = entries * CHATTY_NANOSECONDS > used;
    found->chatty = seen->chatty ? m : found->chatty;
    found->cpu_time += used;
    found->backlog |= !seen->chatty && has_work;

    bool still = !switched && seen->activity == before.activity && !INSIDE(seen->activity);
    if ((still && used < (now - last_look) / 2 && os_thread_blocked(PEEK(m->tid))) ||
        (now - seen->since >= TIME_SLICE && (others_wait || has_work)))
        found->handed_off |= take_p(p, m, seen);
}

// On a busy machine two Ps may only take turns on one core. They see no contention then, but chatty
// goroutines still pay for locking.
static void check_overlap(int64_t now, const Findings *found) {
    static int64_t since, cpu_time;
    cpu_time += found->cpu_time;
    if (now - since < OVERLAP_PERIOD && found->chatty)
        return;
    if (found->chatty && !found->backlog && live.proc_count > 1 &&
        4 * cpu_time < 5 * (now - since)) {
        POKE(live.eager, false);
        live_lock();
        if (live.active > 1 && found->chatty->p)
            runtime_crowd(found->chatty);
        live_unlock();
    }
    since = now;
    cpu_time = 0;
}

// Once a P has found that it only got in the way, idle Ps are left alone while goroutines stay
// chatty. They are tried again now and then, less often after each try that ends soon.
static void decide_eagerness(int64_t now, const Findings *found) {
    static int64_t last_eager, tried_at, period = SHORTEST_TRIAL_PERIOD;
    if (PEEK(live.eager)) {
        last_eager = now;
        if (now - tried_at > LONGEST_TRIAL_PERIOD)
            period = SHORTEST_TRIAL_PERIOD;
    } else if (!found->chatty || found->backlog) {
        POKE(live.eager, true);
    } else if (now - last_eager >= period) {
        period = period < LONGEST_TRIAL_PERIOD ? 2 * period : period;
        last_eager = tried_at = now;
        POKE(live.eager, true);
    }
}

// Returns whether a P changed hands, which is often followed by more of the same.
static bool look(int64_t now) {
    bool unattended =
        alarms_earliest() <= now || (poller_awaited() && !PEEK(live.poller) && poller_has_news());
    bool others_wait = unattended || PEEK(live.queue.length);
    Findings found = {0};
    for (int i = 0; i < live.proc_count; i++)
        look_at(&live.procs[i], now, others_wait, &found);
    last_look = now;

    check_overlap(now, &found);
    decide_eagerness(now, &found);
    bool waiting = others_wait;
    for (int i = 0; i < live.proc_count && !waiting; i++)
        waiting = run_queue_has_work(&live.procs[i]);
    static bool was_unattended;
    if (unattended && was_unattended) // the active Ps have not switched since they were nudged
        procs_wake();
    else if (waiting)
        procs_work_added();
    was_unattended = unattended;
    return found.handed_off;
}

// With no P active: returns how long nothing can need the monitor, unless it is woken.
static int64_t quiet_time(void) {
    bool awaited = alarms_earliest() != NEVER || poller_awaited();
    if (live.queue.first || (awaited && !live.poller))
        return 0;
    if (awaited || live.without_p)
        return NEVER;
    // A thread of the program's that has not used go.h yet may still do so.
    if (os_thread_count() > live.threads + PEEK(outsiders))
        return STRANGER_PERIOD;
    bool (*awaits_signal)(void) = PEEK(live.awaits_signal);
    if (awaits_signal && awaits_signal() && goroutines_remain())
        return STRANGER_PERIOD;
    live_unlock();
    fatal_deadlock();
}

static void sleep_if_idle(int64_t limit) {
    if (PEEK(live.active))
        return;
    live_lock();
    int64_t quiet = live.active ? 0 : quiet_time();
    asleep = quiet > 0;
    live_unlock();
    if (quiet > 0)
        os_wait(&asleep, 1, quiet < limit ? quiet : limit);
    POKE(asleep, 0);
}

static void *monitor(void *) {
    race_look_away();
    for (int64_t pause = SHORTEST_PAUSE; !PEEK(live.dying);) {
        inspect_wait();
        int64_t now = sched_now();
        bool handed_off = look(now);
        int64_t sweep_at = stacks_sweep(now);
        pause = handed_off ? SHORTEST_PAUSE : pause < LONGEST_PAUSE / 2 ? 2 * pause : LONGEST_PAUSE;
        sleep_if_idle(sweep_at == NEVER ? NEVER : sweep_at - now);
        os_wait(&(unsigned){0}, 0, pause);
    }
    os_sleep_for_ever();
}

void monitor_start(void) {
    live_lock(); // so that it does not count before `outsiders` is known
    thread_start_helper(monitor);
    outsiders = os_thread_count() - live.threads;
    live_unlock();
}

void monitor_start_helper(void *(*fn)(void *)) {
    thread_start_helper(fn);
    __atomic_fetch_add(&outsiders, 1, __ATOMIC_SEQ_CST);
}
