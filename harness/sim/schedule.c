// The scheduling loop: points, parks and wake-ups, and the trace of what was decided.
//
// There is no scheduler goroutine. Whoever reaches a point asks the strategy who is next and
// switches straight there.
#include <errno.h>
#include <string.h>

#include "core/timer.h"
#include "sim/journal.h"
#include "sim/outcome.h"
#include "sim/ready.h"

Sim sim;
Habits habits;
Plan trace;

static uint32_t fair_seed;
static uint32_t recorded_steps;
static int *errno_address;
static Actor clock_actor; // whose step is a stall. Its id is 0
static Spin timers_spin;

void sim_update_observed(void) {
    sim.observed = sim.explaining || sim.strategy->touch || sim.suspects > 0;
}

void schedule_begin(const Strategy *strategy, Stepping stepping, uint64_t seed) {
    sim = (Sim){.strategy = strategy,
                .spin = &timers_spin,
                .stepping = stepping,
                .first_come = subject.first_come || stepping == STEPS_OF_FORMAT_1,
                .explaining = sim.explaining,
                .watching = sim.explaining || subject.switch_at_access,
                .recording = true};
    sim_update_observed();
    trace.seed = 0;
    trace.stepping = stepping;
    trace.segment_count = trace.pick_count = 0;
    fair_seed = (uint32_t)seed ? (uint32_t)seed : 1;
    errno_address = &errno;
    ready.count = 0;
}

// While it is being recorded, a segment holds the number of its first step.
void schedule_finish_trace(Plan *into) {
    plan_copy(into, &trace);
    uint32_t end = (sim.recording ? sim.steps : recorded_steps) + 1;
    for (int i = into->segment_count - 1; i >= 0; i--) {
        uint32_t start = into->segments[i].steps;
        into->segments[i].steps = end - start;
        end = start;
    }
}

// From here on the schedule depends on the seed alone, so it needs no recording.
void sim_hand_over_to_fairness(void) {
    if (!sim.recording)
        return;
    sim.recording = false;
    recorded_steps = sim.steps;
    trace.seed = fair_seed;
    fair_take_over(fair_seed);
    sim.strategy = &fair_strategy;
    sim_update_observed();
}

static void introduce(Actor *actor) {
    actor->id = ++sim.actors;
    G *g = actor->goroutine;
    if (!g)
        return;
    g->lock_count = 0;
    g->frames_end = nullptr;
    memset(&g->spin, 0, offsetof(Spin, recent));
}

void sim_make_runnable(Actor *actor) {
    if (actor->runnable)
        return;
    if (!actor->id)
        introduce(actor);
    actor->runnable = true;
    actor->op = OP_RESUME;
    actor->object = nullptr;
    sim.runnable++;
    sim.strategy->add(actor);
}

void sim_switch(G *to) {
    G *from = sim.current ? sim.current : &root;
    sim.current = to;
    if (!to)
        to = &root;
    else if (UNLIKELY(!to->started) && !to->fiber.thread)
        fiber_create(&to->fiber, &root.fiber);
    sim.stack_limit = to->stack_limit;
    from->saved_errno = *errno_address;
    *errno_address = to->saved_errno;
    fiber_leave(&from->fiber, &to->fiber);
    context_switch(&from->context, to->context);
    fiber_arrive(&from->fiber);
}

void *sim_step_aside(void) {
    void *fiber = race_fiber();
    race_switch(root.fiber.handle);
    race_look_away();
    return fiber;
}

void sim_step_back(void *fiber) {
    race_look_back();
    race_switch(fiber);
}

[[gnu::noinline]] static void offer_stalls(const Actor *current, bool yielding) {
    while (sim.strategy->stalls && sim.steps < HORIZON - 1 && stall_is_possible() &&
           sim.strategy->stalls(current, yielding)) {
        sim.steps++;
        trace.segments[trace.segment_count++] = (Segment){clock_actor.id, sim.steps, true};
        sim.last = &clock_actor;
        stall_until_next_timer(current);
    }
}

// Decides one step. `current` is the running actor if it can go on.
[[gnu::always_inline]] static inline Actor *decide(Actor *current, bool yielding) {
    if (UNLIKELY(sim.steps >= sim.check_at || sim.polling >= SUSPICIOUS_POLLING))
        yielding |= watchdog_check();
    while (UNLIKELY(!current && sim.runnable == 0))
        sim_idle();
    if (UNLIKELY(sim.stall_left > 0))
        offer_stalls(current, yielding);
    Actor *next = sim.strategy->next(current, yielding);
    __builtin_assume(next != nullptr);
    sim.steps++;
    if (next == current && next == sim.last)
        return next;
    if (current)
        current->runnable = true;
    else
        sim.runnable--;
    next->runnable = false;
    sim.spin = next->goroutine ? &next->goroutine->spin : &timers_spin;
    if (next != sim.last && sim.recording)
        trace.segments[trace.segment_count++] = (Segment){next->id, sim.steps, current != nullptr};
    sim.last = next;
    return next;
}

// Runs `next` and whoever follows, and returns when the current goroutine has been chosen. Every
// return after a switch is mispredicted, so the switch is a tail call all the way from core/.
static inline void run(Actor *next) {
    while (UNLIKELY(!next->goroutine)) {
        if (sim.explaining)
            journal_fire(next);
        timer_alarm(next);
        next = decide(nullptr, false);
    }
    next->goroutine->parked = false;
    if (next->goroutine != sim.current)
        sim_switch(next->goroutine);
}

void sim_run_others(void) {
    if (UNLIKELY(sim.spin->loop) && !sim.current->alive)
        spin_acquit(sim.spin);
    sim.trail = (Trail){0};
    run(decide(nullptr, false));
}

void sim_park_unseen(WaitReason reason) {
    G *g = sim.current;
    Actor pending = g->actor;
    g->parked = g->fresh = true;
    g->reason = reason;
    g->waiters = nullptr;
    sim_run_others();
    g->actor.op = pending.op;
    g->actor.object = pending.object;
}

void sim_end_step(void) {
    G *g = sim.current;
    if (g->indivisible)
        return;
    g->spin.changed = true;
    g->actor.op = OP_RESUME;
    g->actor.object = nullptr;
    run(decide(&g->actor, false));
    g->fresh = true;
}

[[gnu::always_inline]] static inline void offer_switch(G *g, Op op) {
    bool same_step = (g->fresh && op != OP_YIELD) || g->indivisible;
    g->fresh = false;
    if (same_step)
        return;
    Actor *next = decide(&g->actor, op == OP_YIELD);
    if (next != &g->actor)
        run(next);
}

[[gnu::noinline]] static void observed_point(G *g, Op op, const void *object) {
    offer_switch(g, op);
    if (object || op == OP_EXIT)
        sim_touch(object, op_access[op] == ACCESS_WRITE ? TOUCH_WRITE : TOUCH_READ);
    if (sim.explaining)
        journal_operation(op, object);
}

void sim_point(Op op, const void *object, const void *site) {
    G *g = sim.current;
    g->actor.op = op;
    g->actor.object = object;
    g->actor.site = site;
    sim.polling += op_access[op] == ACCESS_POLL ? POLL_WEIGHT : 1;
    sim.clock_read |= op == OP_NOW;
    if (sim.stepping != STEPS_OF_FORMAT_1)
        spin_point(g, op, site);
    if (UNLIKELY(sim.observed))
        observed_point(g, op, object);
    else
        offer_switch(g, op);
}

void sim_touch(const void *object, TouchMode mode) {
    if (sim.strategy->touch)
        sim.strategy->touch(object, mode);
    if (sim.suspects && object)
        spin_touch(object, mode != TOUCH_READ);
}

void sim_untouch(const void *object) {
    if (sim.strategy->untouch)
        sim.strategy->untouch(object);
}

void sim_contribute(const void *place, G *g) {
    if (sim.strategy->contribute)
        sim.strategy->contribute(place, &g->actor);
}

void sim_depend(const void *place, G *g, bool on_all) {
    if (sim.strategy->depend)
        sim.strategy->depend(place, &g->actor, on_all);
}

void sched_give_way(void) {
    sched_point(OP_YIELD, nullptr);
}

// A loop that changes nothing may wait for a lock, or sleep. Any other wait is for a change.
static int64_t note_wait(G *g, WaitReason reason, int64_t deadline) {
    if (reason == WAIT_SLEEP)
        return g->spin.loop ? spin_resume_sleep(&g->spin, deadline) : deadline;
    if (!is_lock_wait(reason) || deadline != NEVER) {
        g->spin.changed = true;
        if (UNLIKELY(g->spin.loop))
            spin_acquit(&g->spin);
    }
    return deadline;
}

void sched_park(WaitReason reason, Waiter *waiters, int64_t deadline) {
    G *g = sim.current;
    if (UNLIKELY(g->indivisible))
        sched_fail(failure_blocks_in_atomically());
    deadline = note_wait(g, reason, deadline);
    g->parked = true;
    g->reason = reason;
    g->waiters = waiters;
    if (UNLIKELY(sim.explaining))
        journal_park(g, deadline);
    if (deadline != NEVER)
        clock_set(&g->actor, deadline);
    else if (UNLIKELY(g->lock_count > 0) && is_lock_wait(reason))
        locks_note_wait(g);
    // Finding out whether a wait has timed out is a step's operation in itself.
    g->fresh = deadline == NEVER || !waiters;
    sim_run_others();
}

void sched_ready(G *g) {
    if (UNLIKELY(g->actor.clock_index))
        clock_set(&g->actor, NEVER);
    if (UNLIKELY(sim.observed)) {
        // Serving one case of a select withdraws the others.
        for (const Waiter *w = g->waiters; w && w->winner; w = w->also)
            chan_touch(w->object);
        if (sim.explaining)
            journal_wake(g);
    }
    sim_make_runnable(&g->actor);
}

int sched_choose(Choice choice, int count) {
    if (UNLIKELY(trace.pick_count == HORIZON))
        sim_hand_over_to_fairness();
    if (choice != CHOICE_ORDER && choice != CHOICE_MEMORY)
        sched_changed();
    int value = sim.strategy->choose(choice, count);
    if (sim.recording)
        trace.picks[trace.pick_count++] = (Pick){sim.last->id, (uint32_t)value};
    return value;
}
