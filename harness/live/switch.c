// Parking, waking and yielding: the ways in which one goroutine gives way to another.
//
// A goroutine switches straight to the next of its P's queue. Anything less usual is left to
// schedule.c, on the thread's own stack. Whatever runs next finishes the switch, in `arrive`.
//
// A goroutine can be woken, and even taken from a queue, before it has finished parking. Its
// `on_cpu` holds the taker back until its registers are saved.
#include "arch/context.h"
#include "live/fatal.h"
#include "live/queue.h"

static void begin(void);

void goroutine_await(const G *g) {
    for (int round = 0; ACQUIRE(g->on_cpu);)
        os_spin(round++);
}

[[gnu::noinline]] static void tidy_after(M *m, G *g) {
    if (g->unguarded)
        stack_set_guard(g, false);
    if (g->alive) {
        PUBLISH(g->on_cpu, false);
        return;
    }
    if (g->fn) { // main's stack and fibre are the first thread's
        detector_end_fiber(g->fiber);
        stack_take_back(m->p, g);
    }
    goroutine_recycle(m->p, g);
}

static inline M *arrive(void) {
    M *m = this_m();
    G *previous = m->previous;
    if (!previous)
        return m;
    if (LIKELY(previous->alive && !previous->unguarded))
        PUBLISH(previous->on_cpu, false);
    else
        tidy_after(m, previous);
    return m;
}

[[gnu::noinline]] static void prepare(M *m, G *g) {
    if (!g->stack) {
        stack_give(m->p, g);
        // Tops are staggered so as not to share cache sets.
        size_t stagger = (uintptr_t)g->stack / (STACK_SIZE + STACK_GUARD) % 8 * 192;
        g->context = context_make(g->stack + STACK_SIZE - stagger, begin);
    }
    if (g->unguarded)
        stack_set_guard(g, true);
}

static inline M *switch_to(M *m, G *from, void **save, G *to) {
    if (UNLIKELY(!to->stack || to->unguarded))
        prepare(m, to);
    m->previous = from;
    m->g = to;
    to->on_cpu = true;
    race_switch(to->fiber);
    context_switch(save, to->context);
    return arrive();
}

void switch_from_scheduler(M *m, G *g) {
    switch_to(m, nullptr, &m->context, g);
}

static void begin_scheduler(void) {
    arrive();
    schedule();
}

// The first thread's own stack belongs to the main goroutine, so its scheduler needs another.
void switch_init(M *first) {
    char *stack = os_map(STACK_SIZE);
    if (!stack)
        fatal_resources("memory");
    first->context = context_make(stack + STACK_SIZE, begin_scheduler);
}

static M *switch_to_scheduler(M *m, G *chosen) {
    G *g = m->previous = m->g;
    m->g = nullptr;
    m->chosen = chosen;
    race_switch(m->fiber);
    context_switch(&g->context, m->context);
    return arrive();
}

// A goroutine that cannot leave its thread gives the P away instead.
[[gnu::noinline]] static void wait_pinned(M *m, G *g) {
    if (handlers_running && g->waiting)
        fatal_misuse(
            "panic: a signal handler may not wait\n\tit may have interrupted the goroutine "
            "that it waits for: send in a select that has an on_default\n");
    live_lock();
    if (!g->owns_thread && threads_used_up())
        fatal_resources("threads: a goroutine keeps one while it holds a pthread lock that has an "
                        "owner, and once it has called pthread_self");
    procs_hand_off(m);
    live_unlock();
    race_switch(m->fiber);
    PUBLISH(g->on_cpu, false);
    procs_await(m);
    g->on_cpu = true;
    race_switch(g->fiber);
}

// nullptr if there is none, or if the scheduler has housekeeping to do first.
static inline G *take_next(M *m) {
    P *p = m->p;
    if (UNLIKELY(--p->budget <= 0 || PEEK(p->nudged) || PEEK(m->crowded)))
        return nullptr;
    return run_queue_pop(m);
}

static inline bool can_switch_to(const G *g) {
    return g && !ACQUIRE(g->on_cpu) && !g->thread;
}

// Runs others until the current goroutine is taken from a queue. Returns its new M.
static inline M *run_others(M *m) {
    G *g = m->g;
    if (UNLIKELY(g->pinned)) {
        wait_pinned(m, g);
        return m;
    }
    G *next = take_next(m);
    if (UNLIKELY(next == g))
        return m;
    g->saved_errno = *m->errno_place;
    m = LIKELY(can_switch_to(next)) ? switch_to(m, g, &g->context, next)
                                    : switch_to_scheduler(m, next);
    *m->errno_place = g->saved_errno;
    return m;
}

// The bottom of every stack. When a goroutine ends and the next has not started, that one simply
// takes its place.
static void begin(void) {
    for (M *m = arrive();;) {
        G *g = m->g;
        *m->errno_place = 0;
        float_environment_set(g->first_environment);
        runtime_leave(m);
        goroutine_run(g);
        m = runtime_enter();
        g->alive = false;

        G *next = take_next(m);
        if (!can_switch_to(next))
            switch_to_scheduler(m, next);
        else if (next->stack || DETECTS_RACES)
            switch_to(m, g, &g->context, next);
        next->stack = g->stack;
        next->unguarded = g->unguarded;
        next->on_cpu = true;
        m->g = next;
        goroutine_recycle(m->p, g);
    }
}

void switch_for_ever(void) {
    M *m = runtime_enter();
    m->g->alive = false;
    switch_to_scheduler(m, nullptr);
    unreachable();
}

void sched_ready(G *g) {
    g->waiting = false;
    queue_push(&this_m()->woken, g);
}

static void end_sleep(Alarm *alarm) {
    G *g = (G *)((char *)alarm - offsetof(G, sleep));
    g->waiting = false;
    run_queue_push_next(this_m(), g);
}

void sched_park(WaitReason reason, Waiter *waiters, int64_t deadline) {
    M *m = runtime_enter();
    G *g = m->g;
    if (m->activity & PARKING)
        POKE(m->activity, m->activity - PARKING);
    else
        g->waiting = true;
    g->reason = reason;
    g->waiters = waiters;
    if (UNLIKELY(deadline != NEVER)) { // only posix/ has waits that end in either of two ways
        g->sleep.ring = end_sleep;
        sched_set_alarm(&g->sleep, deadline);
    }
    runtime_leave(run_others(m));
}

void sched_give_way(void) {
    M *m = runtime_enter();
    Queue self = {0};
    queue_push(&self, m->g);
    run_queue_append(m, &self);
    runtime_leave(run_others(m));
}

void switch_step_aside(M *m) {
    live_lock();
    queue_push(&live.queue, m->g);
    live_unlock();
    POKE(m->p->nudged, true);
    m->p->budget = 0;
    run_others(m);
}

int sched_choose(Choice choice, int count) {
    if (choice != CHOICE_SELECT)
        return 0;
    M *m = this_m();
    m->random = m->random * 6364136223846793005U + 1442695040888963407U;
    return (int)((m->random >> 32) * (unsigned)count >> 32);
}
