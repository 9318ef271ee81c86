// One schedule from start to finish, in a process that runs many.
#include "sim/heap.h"
#include "sim/journal.h"
#include "sim/outcome.h"
#include "sim/weak.h"

constexpr int MAX_CLEANUPS = 64;
constexpr int BLOCKS_A_STEP = 16;
constexpr int STEPS_A_SCHEDULE = 8;

Subject subject;

static uint64_t charged;
static void (*cleanups[MAX_CLEANUPS])(void);
static int cleanup_count;

void sim_init(void) {
    goroutines_init();
    heap_init();
}

void sim_charge(uint64_t work) {
    charged += work;
}

uint64_t sim_work(void) {
    return STEPS_A_SCHEDULE + sim.steps + watchdog_blocks() / BLOCKS_A_STEP + charged;
}

void sim_at_end(void (*fn)(void)) {
    for (int i = 0; i < cleanup_count; i++)
        if (cleanups[i] == fn)
            return;
    cleanups[cleanup_count++] = fn;
}

void sim_stop(void) {
    sim_switch(nullptr);
    __builtin_unreachable();
}

bool sim_run(const Strategy *strategy, Stepping stepping, uint64_t seed) {
    charged = 0;
    outcome_reset();
    program_restore();
    heap_reset();
    schedule_begin(strategy, stepping, seed);
    clock_reset();
    stall_reset();
    locks_reset();
    spin_reset();
    ending_reset();
    watchdog_reset();
    strategy->begin();

    sim_spawn(subject.main, nullptr, ROLE_TEST, subject.entry, nullptr);
    sim_run_others();

    if (strategy->end)
        strategy->end();
    weak_reset();
    goroutines_reset();
    while (cleanup_count > 0)
        cleanups[--cleanup_count]();
    return outcome->verdict == VERDICT_PASS;
}
