// The deterministic scheduler: runs a program once, as a strategy decides, on a virtual clock.
#pragma once

#include "core/scheduler.h"
#include "debug/stack.h"
#include "sim/plan.h"

// Defines the harness's version of a library function. Programs are linked to every such export.
#define WRAP(name) __wrap_##name
#define SAME_AS(name, other)                                                                       \
    EXPORT typeof(WRAP(other)) WRAP(name) __attribute__((alias("__wrap_" #other)))

typedef struct {
    uint32_t steps;  // in one schedule
    uint64_t blocks; // basic blocks of the program's code, in one schedule
    size_t heap;     // bytes
} Limits;

constexpr int MAX_GOROUTINES = 10000;
constexpr int MAX_TIMERS = 100000;
constexpr int MAX_OUTPUT = 1 << 20;

// What to run.
typedef struct {
    void (*main)(void *);
    const void *entry; // the program's function that `main` calls
    bool is_test;
    bool has_threads;      // it uses pthreads and not go.h, so reports speak of threads
    bool must_free;        // memory left allocated is a leak
    bool switch_at_access; // plain reads and writes are scheduling points too
    Limits limits;
} Subject;

extern Subject subject;

// Whoever makes the decisions. It keeps the runnable actors in sim/ready.h's set.
typedef struct Strategy {
    const char *name;
    void (*begin)(void);
    void (*add)(Actor *actor);
    // Takes the next actor out of the set. `current`, if it can go on, is a candidate too, and
    // joins the set unless it is chosen. `yielding` says that it is waiting for others to act.
    Actor *(*next)(Actor *current, bool yielding);
    int (*choose)(Choice choice, int count);

    // Optional.
    void (*touch)(const void *object, bool write); // by the current step; nullptr is every object
    void (*idle)(void);                            // nothing could run, so the clock moves
} Strategy;

// ---- run.c ----

void sim_init(void);

// Runs one schedule and returns whether it passed. If not, sim/outcome.h tells why; a failure that
// leaves the process unsound ends it instead. `seed` drives the decisions that fairness takes over.
bool sim_run(const Strategy *strategy, uint64_t seed);

// Ends the schedule now, without a failure, abandoning every goroutine.
[[noreturn]] void sim_stop(void);

// What the last schedule cost, in units of about one step.
uint64_t sim_work(void);
void sim_charge(uint64_t work);

// Has fn called once when the schedule is over.
void sim_at_end(void (*fn)(void));

// ---- schedule.c ----

extern Plan trace; // the decisions of the current schedule

void schedule_begin(const Strategy *strategy, uint64_t seed);
void schedule_finish_trace(Plan *into);
void sim_make_runnable(Actor *actor);
void sim_hand_over_to_fairness(void);

// Leaves the current goroutine, which is parked or has ended, for the next actor.
void sim_run_others(void);
void sim_switch(G *to); // nullptr is the thread's own stack

// Between these, the race detector takes all that is done for the scheduler's own. Calls to libdw
// go there: even unchecked, they would change which of a goroutine's accesses it remembers.
void *sim_step_aside(void);
void sim_step_back(void *fiber);

// ---- fair.c ----

extern const Strategy fair_strategy;
void fair_take_over(uint32_t seed);

// ---- goroutines.c ----

// Goroutines that a test's subject has started. The test's own are not counted.
typedef struct {
    int alive, started, peak;
    bool consulted; // some schedule has read these, so starts and ends do not commute
} Census;

extern Census census;
extern G root; // stands for the thread's own stack

G *sim_spawn(void (*fn)(void *), void *argument, Role role, const void *entry, const void *site);
G *sim_spawn_thread(void (*fn)(void *), void *argument, size_t stack_size, const void *entry,
                    const void *site);
[[noreturn]] void sim_exit_goroutine(void);
void goroutines_init(void);
void goroutines_reset(void);
int goroutines_used(void);
G *goroutine_at(int slot);
FrameChain goroutine_frames(const G *g);
G *goroutine_owning(const void *address); // whose stack it is in, or nullptr
bool goroutine_overflowed(const G *g, const void *fault_address);

// ---- stacks.c ----

constexpr size_t MAX_STACK_REQUEST = (size_t)16 << 30;

void stacks_init(void);
char *stack_give(G *g, size_t slot, size_t request); // returns the top; 0 asks for the usual size
void stack_passed_limit(void);                       // the program's code is below sim.stack_limit
Failure stack_overflow(const G *g);

// ---- clock.c ----

#define CLOCK_START SECOND_NS
#define SECOND_NS INT64_C(1000000000)

void clock_reset(void);
void clock_set(Actor *actor, int64_t when); // NEVER cancels
int64_t clock_next(void);
void clock_advance(int64_t to);

// ---- ending.c ----

void ending_reset(void);
void sim_main_returned(void);
bool sim_is_draining(void);
bool sim_wait_for_others(void); // false if they spin
bool sim_wake_watchers(bool all_blocked);
[[noreturn]] void sim_finish(void); // looks for leaks, and ends the schedule
void sim_idle(void);                // nothing can run: move the clock, or end the schedule

// ---- watchdog.c ----

constexpr int SUSPICIOUS_STALL = 256;

void watchdog_reset(void);
bool watchdog_check(void); // returns whether the running actor should give way
void watchdog_new_instant(void);
uint64_t watchdog_blocks(void);
void watchdog_at_next_block(void (*fn)(void)); // of the program's code

// ---- access.c ----

void access_watch(const void *address, size_t size);

// ---- program.c ----

// Loads a program's shared object and notes the state of its globals. Returns nullptr on failure.
void *program_load(const char *path);
void program_restore(void);

// ---- output.c ----

void output_capture(void);
void output_write(const char *bytes, size_t size);
