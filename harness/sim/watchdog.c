// Telling a program that waits by spinning from one that will never end. It counts; it never times.
//
// A loop that changes nothing at all is parked: see spin.c. This is for those that count or keep
// notes as they wait.
//
// sim.polling weighs the steps since the last progress: a message, a start or an end, or a write to
// shared memory. As it grows, the spinner is first asked to give way, then scheduling turns fair,
// then the clock is pushed on, in case it waits for a sleeper. Only a schedule that still passes
// its limit of steps or basic blocks is a livelock.
#include "sim/outcome.h"

enum {
    FAIR_POLLING = 4096, // plus a share for each goroutine, which may be polling in turn
    PUSH_POLLING = 8192, // likewise
    PUSH_AGAIN = 2048,   // each further weight of this much doubles the push
    POLLING_EACH = 256,
    TIMELESS_POLLING = 16 * FAIR_POLLING,
    BUSY_INSTANT = 200000, // steps after which the clock moves even though there is progress
    BUSY_INSTANT_AGAIN = 2000,
    LONG_TURN = 2048, // steps after which any goroutine is asked to give way
    PROBED = 256,     // basic blocks in a loop with no point, if it is to be parked
    FUEL = 100000,    // basic blocks after which one that reaches no point is interrupted
};

#define LONGEST_PUSH (3600 * SECOND_NS)

static uint32_t instant_began, instant_allowance;
static uint32_t steps_at_refuel;
static uint32_t pushed_at;
static uint32_t main_last_ran;
static int64_t push;
static uint64_t blocks, blocks_at_instant, block_allowance;
static bool clock_was_read;
static uint64_t blocks_when_clock_moved;
static int64_t fuel_granted;
static void (*at_next_block)(void);

// A look, block by block, at a goroutine that reaches no point.
static struct {
    int blocks_left;
    uint32_t step;
    const void *site;
    uintptr_t frame;
    uint64_t state;
} probe;

static void grant_fuel(int64_t amount) {
    blocks += fuel_granted - sim.fuel;
    sim.fuel = fuel_granted = amount;
}

void watchdog_reset(void) {
    sim.check_at = LONG_TURN < subject.limits.steps ? LONG_TURN : subject.limits.steps;
    sim.fuel = fuel_granted = FUEL;
    probe.blocks_left = 0;
    instant_began = steps_at_refuel = pushed_at = main_last_ran = 0;
    instant_allowance = BUSY_INSTANT;
    push = 1000;
    blocks = blocks_at_instant = blocks_when_clock_moved = 0;
    block_allowance = subject.limits.blocks / 2;
    clock_was_read = false;
}

void watchdog_new_instant(int64_t time) {
    instant_began = sim.steps;
    blocks_when_clock_moved = watchdog_blocks();
    if (clock_next() <= time) // a push that wakes nobody has changed nothing
        blocks_at_instant = blocks;
}

uint64_t watchdog_blocks(void) {
    return blocks + (fuel_granted - sim.fuel);
}

uint64_t watchdog_blocks_at_instant(void) {
    return blocks_when_clock_moved;
}

static void note_whether_main_waits_for_a_lock(void) {
    const G *main = goroutine_at(0);
    if (!(main->alive && main->parked && !main->actor.runnable && is_lock_wait(main->reason)))
        main_last_ran = sim.steps;
}

void watchdog_fail(Failure endless) {
    if (sim_is_draining())
        sched_fail_overall(failure_goroutine_keeps_running(subject.is_test));
    locks_check_cycle(true);
    note_whether_main_waits_for_a_lock();
    if (main_last_ran < sim.steps / 2)
        sched_fail_overall(failure_main_starved());
    sched_fail(endless);
}

static void move_clock(int64_t to) {
    watchdog_new_instant(to);
    clock_advance(to);
}

static void push_clock(void) {
    pushed_at = sim.polling;
    if (sim_wake_watchers(false)) {
        sim.polling = 0;
        return;
    }
    int64_t next = clock_next();
    if (next == NEVER && !clock_was_read)
        return;
    int64_t to = deadline_after(push);
    if (to < next && push < LONGEST_PUSH)
        push *= 2;
    if (to >= next)
        sim.polling = 0;
    clock_was_read = false;
    move_clock(to < next ? to : next);
}

// There is progress, but it may be a loop that works until a sleeper wakes or a time comes.
static void end_busy_instant(void) {
    int64_t to = clock_next();
    if (sim.clock_read && deadline_after(push) < to) {
        to = deadline_after(push);
        push *= push < LONGEST_PUSH ? 2 : 1;
    }
    if (to == NEVER)
        return;
    sim_hand_over_to_fairness();
    instant_allowance = BUSY_INSTANT_AGAIN;
    block_allowance = FUEL;
    move_clock(to);
}

static bool check_polling(void) {
    uint32_t share = POLLING_EACH * (uint32_t)sim.alive;
    clock_was_read |= sim.last->op == OP_NOW;
    // With no clock to push, fairness is in no hurry, and a long stretch of reads is still
    // searched.
    bool timeless = clock_next() == NEVER && !clock_was_read && !subject.is_test;
    if (sim.polling >= (timeless ? TIMELESS_POLLING : FAIR_POLLING) + share)
        sim_hand_over_to_fairness();
    if (sim.polling >= PUSH_POLLING + share && sim.polling - pushed_at >= PUSH_AGAIN)
        push_clock();
    // Many goroutines that each look once are not spinning; one that keeps looking is.
    return !sim.recording || sim.steps - trace.segments[trace.segment_count - 1].steps >= 8;
}

bool watchdog_check(void) {
    if (sim.steps < sim.check_at)
        return check_polling();
    note_whether_main_waits_for_a_lock();
    if (sim.steps >= subject.limits.steps)
        watchdog_fail(failure_endless(subject.limits.steps, false));
    if (!sim_is_draining())
        locks_check_cycle(false);
    spin_wake_if_memory_changed();
    uint32_t left = subject.limits.steps - sim.steps;
    sim.check_at = sim.steps + (left < LONG_TURN ? left : LONG_TURN);
    if (sim.check_at >= HORIZON)
        sim_hand_over_to_fairness();
    if (sim.steps - instant_began >= instant_allowance)
        end_busy_instant();
    sim.clock_read = false;
    return true;
}

void watchdog_at_next_block(void (*fn)(void)) {
    at_next_block = fn;
    grant_fuel(1);
}

static bool begin_probe(const void *site, uintptr_t frame) {
    if (sim.stepping == STEPS_OF_FORMAT_1 || sim.current->indivisible ||
        !spin_hash_state(sim.current, frame, &probe.state) || !spin_watch_memory(sim.current))
        return false;
    probe.blocks_left = PROBED;
    probe.step = sim.steps;
    probe.site = site;
    probe.frame = frame;
    grant_fuel(1);
    return true;
}

static void continue_probe(const void *site, uintptr_t frame) {
    G *g = sim.current;
    uint64_t state = 0;
    bool undisturbed = probe.step == sim.steps && g->spin.loop && !g->spin.changed;
    bool is_back = site == probe.site && frame == probe.frame;
    if (undisturbed && !is_back && --probe.blocks_left > 0) {
        grant_fuel(1);
        return;
    }
    probe.blocks_left = 0;
    if (undisturbed && is_back && spin_hash_state(g, frame, &state) && state == probe.state) {
        spin_park_on_memory(g);
        g->fresh = false;
        begin_probe(site, frame);
    } else if (probe.step == sim.steps) {
        sched_changed();
        sim_point(OP_YIELD, nullptr, site);
    }
    steps_at_refuel = sim.steps;
}

[[gnu::noinline]] static void refuel(const void *site, uintptr_t frame) {
    grant_fuel(FUEL);
    if (at_next_block) {
        at_next_block();
        at_next_block = nullptr;
        return;
    }
    if (!sim.current)
        return;
    if (probe.blocks_left > 0) {
        continue_probe(site, frame);
        return;
    }
    if (blocks >= subject.limits.blocks) {
        main_last_ran = sim.steps;
        watchdog_fail(failure_endless((int64_t)subject.limits.blocks, true));
    }
    if (blocks - blocks_at_instant >= block_allowance)
        end_busy_instant();
    if (sim.steps == steps_at_refuel && !begin_probe(site, frame))
        sim_point(OP_YIELD, nullptr, site);
    steps_at_refuel = sim.steps;
}

// The compiler puts a call to this in every basic block of the program.
EXPORT void WRAP(__sanitizer_cov_trace_pc)(void) {
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    sim.trail.path += (uintptr_t)CALLER * (uintptr_t)CALLER;
    sim.trail.frame = frame > sim.trail.frame ? frame : sim.trail.frame;
    if (UNLIKELY(frame < sim.stack_limit))
        stack_passed_limit();
    if (UNLIKELY(--sim.fuel == 0))
        refuel(CALLER, frame);
}
