// What happens when nothing can run: the clock moves, or the schedule is over, well or badly.
//
// After main returns, the other goroutines may finish what they are doing, and the clock goes on
// for a while for those that sleep. Whoever is left then has leaked.
#include "core/timer.h"
#include "sim/heap.h"
#include "sim/journal.h"
#include "sim/outcome.h"
#include "sim/weak.h"

#define GRACE (3600 * SECOND_NS)
constexpr int GRACE_INSTANTS = 1000;
constexpr int GRACE_INSTANTS_EACH = 10;

static G *watchers; // parked in wait_blocked
static bool others_blocked;
static int64_t ended_at;
static int instants_left;

void ending_reset(void) {
    watchers = nullptr;
    ended_at = NEVER;
}

void sim_main_returned(void) {
    if (sim.explaining)
        journal_main_returned();
    ended_at = sim.now;
    instants_left = GRACE_INSTANTS + GRACE_INSTANTS_EACH * sim.alive;
}

bool sim_is_draining(void) {
    return ended_at != NEVER;
}

void sim_announce_end(const void *task) {
    sched_untouch(task);
    sched_touch_as(task, TOUCH_TALLY);
    sched_contribute(task, sim.current);
}

void sim_await_end(const void *task, bool has_ended, Waiter **queue) {
    sched_untouch(task);
    sched_touch_as(task, TOUCH_TALLY);
    sched_changed();
    if (!has_ended) {
        waitq_wait(queue, nullptr, task, WAIT_JOIN, NEVER);
        return;
    }
    sched_depend(task, sim.current, false);
    sched_did_not_wait();
}

bool sim_wait_for_others(void) {
    sim.current->next = watchers;
    watchers = sim.current;
    sched_park(WAIT_OTHERS, nullptr, NEVER);
    return others_blocked;
}

bool sim_wake_watchers(bool all_blocked) {
    others_blocked = all_blocked;
    bool any = watchers != nullptr;
    if (any)
        weak_settle();
    for (; watchers; watchers = watchers->next)
        sim_make_runnable(&watchers->actor);
    return any;
}

// A program's threads end with it, as on Linux. Nothing outlives a test.
static int count_leakable(void) {
    int count = 0;
    for (int slot = 0; sim.alive > 0 && slot < goroutines_used(); slot++) {
        const G *g = goroutine_at(slot);
        count += g->alive && (subject.is_test || g->role == ROLE_GOROUTINE);
    }
    return count;
}

static void check_timers(void) {
    for (const Block *block = heap_timers(); block; block = block->next_timer) {
        const TimerState *t = (const TimerState *)block->address;
        // One that fired unheard during the grace period was still running at the end.
        if (t->freed || (t->when == NEVER && !(timer_pending(t) && t->set_for > ended_at)))
            continue;
        sched_mention(MENTION_STARTED, block->made_at);
        sched_fail_overall(failure_timer_left(t->period != 0, subject.is_test));
    }
}

void sim_finish(void) {
    if (!subject.is_test)
        locks_check_cycle(false);
    int leaked = count_leakable();
    if (leaked > 0)
        sched_fail_overall(failure_goroutines_left(leaked, leaked > 1, subject.is_test));
    check_timers();
    if (subject.must_free)
        heap_check_all_freed();
    sim_stop();
}

void sim_idle(void) {
    if (sim.strategy->idle)
        sim.strategy->idle();
    sim.polling = 0;
    weak_settle();
    if (spin_wake_if_memory_changed() || sim_wake_watchers(spin_count_parked(false) == 0))
        return;
    int64_t next = clock_next();
    if (next == NEVER && spin_count_parked(!sim_is_draining()) > 0) {
        spin_wake_once_more();
        return;
    }
    if (sim.alive == 0 || (sim_is_draining() && (next - ended_at > GRACE || --instants_left < 0)))
        sim_finish();
    if (next == NEVER)
        sched_fail_overall(failure_deadlock());
    if (!sim_is_draining())
        locks_check_cycle(false);
    watchdog_new_instant(next);
    clock_advance(next);
}
