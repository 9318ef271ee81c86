// Time that passes while goroutines could run: stalls, and the time that work takes.
//
// A stall holds up everyone who could run until the next timer is due, so that a sleep can lose and
// a timeout can fire first. One who reads the clock may also be held up for all that is left of the
// schedule's allowance, since it can tell even though no timer fires.
#include "sim/journal.h"
#include "sim/ready.h"

constexpr int MOST_TOLD = 3; // of those who are held up at once
constexpr int NANOSECONDS_A_READING = 1000;

static int64_t last_reading;
static uint64_t blocks_at_reading;

void stall_reset(void) {
    bool exact = sim.stepping == STEPS_OF_FORMAT_1 || subject.stall == 0;
    sim.stall_left = exact ? 0 : subject.stall;
    sim.work_takes_time = !exact && !subject.is_test;
    last_reading = sim.now;
    blocks_at_reading = 0;
}

bool stall_is_possible(void) {
    return clock_next() - sim.now <= sim.stall_left;
}

static void tell(const Actor *current, int64_t duration) {
    int told = 0;
    for (int64_t i = -1; i < ready.count && told < MOST_TOLD; i++) {
        const Actor *held = i < 0 ? current : ready.items[i].actor;
        if (held && held->goroutine) {
            journal_stall(held->goroutine, duration);
            told++;
        }
    }
}

void stall_until_next_timer(const Actor *current) {
    int64_t duration = clock_next() - sim.now;
    if (sim.explaining)
        tell(current, duration);
    sim.stall_left -= duration;
    watchdog_new_instant(clock_next());
    clock_advance(clock_next());
}

// A basic block takes a nanosecond. Work that was done before the clock last moved is paid for.
static int64_t cost_of_work(void) {
    uint64_t blocks = watchdog_blocks();
    uint64_t paid = sim.now == last_reading ? blocks_at_reading : watchdog_blocks_at_instant();
    blocks_at_reading = blocks;
    return NANOSECONDS_A_READING + (int64_t)(blocks - paid);
}

int64_t sched_read_clock(void) {
    if (!sim.work_takes_time && sim.stall_left == 0)
        return sim.now;
    sched_touch(nullptr);
    int64_t delay = sim.work_takes_time ? cost_of_work() : 0;
    if (sim.stall_left > 0 && !stall_is_possible() && !sim.current->indivisible &&
        sched_choose(CHOICE_STALL, 2)) {
        if (sim.explaining)
            journal_stall(sim.current, sim.stall_left);
        delay += sim.stall_left;
        sim.stall_left = 0;
    }
    clock_advance(deadline_after(delay));
    return last_reading = sim.now;
}
