// Who holds which locks, whom an unlock wakes, and cycles of goroutines that wait for each other.
#include "core/waitq.h"
#include "sim/journal.h"

constexpr int LONGEST_CYCLE = 64;
constexpr int RIVALS = 8; // an unlock wakes one of this many, the oldest

static G *in_cycle;

void locks_reset(void) {
    in_cycle = nullptr;
}

void locks_taken(const void *lock) {
    G *g = sim.current;
    g->actor.wants = nullptr;
    if (g->lock_count < MAX_HELD)
        g->locks[g->lock_count++] = lock;
    sim_hold(lock, +1);
    if (UNLIKELY(sim.strategy->touch))
        sim.strategy->touch(lock, TOUCH_LOCK);
}

static int find(const G *g, const void *lock) {
    int at = g->lock_count - 1;
    while (at >= 0 && g->locks[at] != lock)
        at--;
    return at;
}

bool locks_are_held_by(const G *g, const void *lock) {
    return find(g, lock) >= 0 || g->spin.holds > MAX_HELD;
}

static bool drop(G *g, const void *lock) {
    int at = find(g, lock);
    if (at >= 0)
        g->locks[at] = g->locks[--g->lock_count];
    return at >= 0;
}

void locks_given_back(const void *lock) {
    sim_hold(lock, -1);
    if (UNLIKELY(sim.strategy->touch))
        sim.strategy->touch(lock, TOUCH_UNLOCK);
    if (drop(sim.current, lock))
        return;
    for (int slot = 0; slot < goroutines_used() && !drop(goroutine_at(slot), lock);)
        slot++;
}

void sched_wake_rivals(Waiter **queue) {
    // The reduction lets any of them go next, and never runs the others in vain.
    if (sim.stepping == STEPS_OF_PROOF) {
        waitq_wake_all(queue);
        return;
    }
    Waiter *w = *queue;
    int count = 1;
    for (const Waiter *other = w->next; other != w && count < RIVALS; other = other->next)
        count++;
    for (int skip = count > 1 ? sched_choose(CHOICE_ORDER, count) : 0; skip; skip--)
        w = w->next;
    waitq_remove(queue, w);
    sched_ready(w->g);
}

void sched_retry(Op op, const void *lock) {
    sim.current->fresh = false;
    sched_touch(lock);
    if (sim.explaining)
        journal_operation(op, lock);
}

// The lock that it waits for with no deadline, or nullptr.
static const void *awaited_by(const G *g) {
    bool waits = g->alive && g->parked && !g->actor.runnable && !g->actor.clock_index;
    return waits && is_lock_wait(g->reason) ? g->waiters->object : nullptr;
}

// The length of a chain of waits from `g` to `goal`, or 0 if there is none.
static int chain_to(const G *goal, const G *g, int *visits_left) {
    const void *lock = awaited_by(g);
    if (!lock || --*visits_left < 0)
        return 0;
    if (find(goal, lock) >= 0)
        return 1;
    for (int slot = 0; slot < goroutines_used(); slot++) {
        const G *holder = goroutine_at(slot);
        int rest = holder != g && find(holder, lock) >= 0 ? chain_to(goal, holder, visits_left) : 0;
        if (rest)
            return rest + 1;
    }
    return 0;
}

static int cycle_length(const G *g) {
    return g ? chain_to(g, g, &(int){LONGEST_CYCLE}) : 0;
}

void locks_note_wait(G *g) {
    if (cycle_length(g) > cycle_length(in_cycle))
        in_cycle = g;
}

// Only its holder may unlock a pthread lock, so a cycle of those is final. Any goroutine may unlock
// Go's, so a cycle of those has to last: and one that waits for itself may be waiting for a signal.
void locks_check_cycle(bool at_limit) {
    if (!in_cycle || sim.stepping == STEPS_OF_FORMAT_1)
        return;
    int length = cycle_length(in_cycle);
    if (length > 0 && (subject.has_threads || at_limit || (length > 1 && sim.steps >= HORIZON)))
        sched_fail_overall(failure_lock_cycle());
}
