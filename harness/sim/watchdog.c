// Telling a program that waits by spinning from one that will never end. It counts; it never times.
//
// sim.stalled weighs the steps since the last progress: a message, a start or an end, or a write to
// shared memory. As it grows, the spinner is first asked to give way, then scheduling turns fair,
// then the clock is pushed on, in case it waits for a sleeper. Only a schedule that still passes
// its limit of steps or basic blocks is a livelock.
#include "sim/outcome.h"

enum {
    FAIR_STALL = 4096,       // plus a share for each goroutine, which may be polling in turn
    CLOCK_STALL = 8192,      // likewise
    CLOCK_STALL_STEP = 2048, // each further stall of this weight doubles the push
    STALL_EACH = 256,
    TIMELESS_STALL = 16 * FAIR_STALL,
    BUSY_INSTANT = 200000, // steps after which the clock moves even though there is progress
    BUSY_INSTANT_AGAIN = 2000,
    LONG_TURN = 2048, // steps after which any goroutine is asked to give way
    FUEL = 100000,    // basic blocks after which one that reaches no point is interrupted
};

#define LONGEST_PUSH (3600 * SECOND_NS)

static uint32_t instant_began, instant_allowance;
static uint32_t steps_at_refuel;
static uint32_t pushed_at_stall;
static uint32_t main_last_ran;
static int64_t push;
static uint64_t blocks, blocks_at_instant, block_allowance;
static bool clock_was_read;
static void (*at_next_block)(void);

void watchdog_reset(void) {
    sim.check_at = LONG_TURN < subject.limits.steps ? LONG_TURN : subject.limits.steps;
    sim.fuel = FUEL;
    instant_began = steps_at_refuel = pushed_at_stall = main_last_ran = 0;
    instant_allowance = BUSY_INSTANT;
    push = 1000;
    blocks = blocks_at_instant = 0;
    block_allowance = subject.limits.blocks / 2;
    clock_was_read = false;
}

void watchdog_new_instant(void) {
    instant_began = sim.steps;
    if (clock_next() <= sim.now) // a push that wakes nobody has changed nothing
        blocks_at_instant = blocks;
}

uint64_t watchdog_blocks(void) {
    return blocks + (FUEL - sim.fuel);
}

[[noreturn]] static void fail_endless(uint64_t limit, bool in_blocks) {
    if (sim_is_draining())
        sched_fail_overall(failure_goroutine_keeps_running(subject.is_test));
    if (main_last_ran < sim.steps / 2)
        sched_fail_overall(failure_main_starved());
    sched_fail(failure_endless((int64_t)limit, in_blocks));
}

static void note_whether_main_waits_for_a_lock(void) {
    const G *main = goroutine_at(0);
    bool waits =
        main->alive && main->parked && !main->actor.runnable &&
        (main->reason == WAIT_MUTEX || main->reason == WAIT_WRITER || main->reason == WAIT_READER);
    if (!waits)
        main_last_ran = sim.steps;
}

static void push_clock(void) {
    pushed_at_stall = sim.stalled;
    if (sim_wake_watchers(false)) {
        sched_progress();
        return;
    }
    int64_t next = clock_next();
    if (next == NEVER && !clock_was_read)
        return;
    int64_t to = deadline_after(push);
    if (to < next && push < LONGEST_PUSH)
        push *= 2;
    if (to >= next)
        sched_progress();
    clock_was_read = false;
    clock_advance(to < next ? to : next);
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
    clock_advance(to);
}

static bool check_stall(void) {
    uint32_t share = STALL_EACH * (uint32_t)sim.alive;
    clock_was_read |= sim.last->op == OP_NOW;
    // With no clock to push, fairness is in no hurry, and a long stretch of reads is still
    // searched.
    bool timeless = clock_next() == NEVER && !clock_was_read && !subject.is_test;
    if (sim.stalled >= (timeless ? TIMELESS_STALL : FAIR_STALL) + share)
        sim_hand_over_to_fairness();
    if (sim.stalled >= CLOCK_STALL + share && sim.stalled - pushed_at_stall >= CLOCK_STALL_STEP)
        push_clock();
    // Many goroutines that each look once are not spinning; one that keeps looking is.
    return !sim.recording || sim.steps - trace.segments[trace.segment_count - 1].steps >= 8;
}

bool watchdog_check(void) {
    if (sim.steps < sim.check_at)
        return check_stall();
    note_whether_main_waits_for_a_lock();
    if (sim.steps >= subject.limits.steps)
        fail_endless(subject.limits.steps, false);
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
    sim.fuel = 1;
}

[[gnu::noinline]] static void refuel(const void *site) {
    if (at_next_block) {
        at_next_block();
        at_next_block = nullptr;
        sim.fuel = FUEL;
        return;
    }
    blocks += FUEL;
    sim.fuel = FUEL;
    if (!sim.current)
        return;
    if (blocks >= subject.limits.blocks) {
        main_last_ran = sim.steps;
        fail_endless(subject.limits.blocks, true);
    }
    if (blocks - blocks_at_instant >= block_allowance)
        end_busy_instant();
    if (sim.steps == steps_at_refuel)
        sim_point(OP_YIELD, nullptr, site);
    steps_at_refuel = sim.steps;
}

// The compiler puts a call to this in every basic block of the program.
EXPORT void WRAP(__sanitizer_cov_trace_pc)(void) {
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < sim.stack_limit))
        stack_passed_limit();
    if (UNLIKELY(--sim.fuel == 0))
        refuel(CALLER);
}
