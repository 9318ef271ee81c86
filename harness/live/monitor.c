// The monitor: a thread without a P that looks at the others about once a millisecond, and sleeps
// while none is active. It
//   - takes the P of a goroutine that is blocked in the kernel, or has had its time slice;
//   - tells busy Ps of due alarms and network events, and starts idle Ps for work that waits;
//   - gives idle stacks back, and notices a total deadlock.
//
// C code cannot be moved to another thread at an arbitrary instruction, so a goroutine that loses
// its P keeps its thread. It runs on as a stray until it next enters the runtime, or until a signal
// finds it in the program's own code (signals.c), and then waits there for a P.
#include <stdlib.h>

#include "live/inspect.h"
#include "live/queue.h"

#define SHORTEST_PAUSE (20 * MICROSECOND)
#define LONGEST_PAUSE MILLISECOND
#define TRIAL_PERIOD (20 * MILLISECOND)     // how often chatty goroutines may try more cores again
#define STRANGER_PERIOD (100 * MILLISECOND) // how often threads that we do not know are counted

// A P as it was at the last look.
typedef struct {
    const M *m;
    uint32_t switches;
    uint64_t activity;
    int64_t since;    // when its goroutine was first seen running
    int64_t cpu_time; // of its thread, if that had not entered the runtime since the look before
} Sighting;

static Sighting sightings[MAX_PROCS];
static unsigned asleep; // set under live.lock
static int outsiders;   // threads that were there from the start and have no M
static int64_t last_look, last_eager;

void monitor_wake(void) {
    if (!asleep)
        return;
    POKE(asleep, 0);
    os_wake(&asleep);
}

// Returns whether the P changed hands. If not, a goroutine that is inside gives way by itself.
static bool take_p(P *p, M *m, const Sighting *seen) {
    live_lock();
    bool taken = p->m == m && PEEK(p->switches) == seen->switches && gate_revoke(m);
    if (taken) {
        live.strays++;
        POKE(p->nudged, true);
        p->budget = 0;
        thread_chase(m, true);
        procs_hand_off(m);
    }
    live_unlock();
    return taken;
}

static bool is_blocked(const M *m, Sighting *seen, int64_t elapsed) {
    int64_t before = seen->cpu_time;
    seen->cpu_time = os_clock(m->cpu_clock);
    return (!before || seen->cpu_time - before < elapsed / 2) && os_thread_blocked(PEEK(m->tid));
}

typedef struct {
    bool chatty;  // some P is
    bool backlog; // some P that is not has goroutines waiting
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
    bool switched = m != before.m || seen->switches != before.switches;
    int64_t entries = m == before.m ? (int64_t)((seen->activity - before.activity) / ONE_ENTRY) : 0;
    bool has_work = run_queue_has_work(p);
    if (entries * CHATTY_NANOSECONDS > now - last_look)
        found->chatty = true;
    else if (m == before.m)
        found->backlog |= has_work;

    if (others_wait || has_work)
        POKE(p->nudged, true);
    if (switched)
        seen->since = now;
    bool quiet = !switched && seen->activity == before.activity && !INSIDE(seen->activity);
    if (!quiet)
        seen->cpu_time = 0;
    if ((quiet && is_blocked(m, seen, now - last_look)) ||
        (now - seen->since >= TIME_SLICE && (others_wait || has_work)))
        found->handed_off |= take_p(p, m, seen);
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

    if (PEEK(live.eager))
        last_eager = now;
    else if (!found.chatty || found.backlog || now - last_eager >= TRIAL_PERIOD)
        POKE(live.eager, true);
    bool waiting = others_wait;
    for (int i = 0; i < live.proc_count && !waiting; i++)
        waiting = run_queue_has_work(&live.procs[i]);
    if (waiting)
        procs_work_added();
    return found.handed_off;
}

// With no P active: returns how long nothing can need the monitor, unless it is woken.
static int64_t quiet_time(void) {
    bool awaited = alarms_earliest() != NEVER || poller_awaited();
    if (live.queue.first || (awaited && !live.poller))
        return 0;
    if (awaited || live.strays)
        return NEVER;
    // A thread of the program's that has not used go.h yet may still do so.
    if (os_thread_count() > live.threads + outsiders)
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

static void *monitor(void *unused) {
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
