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
    bool first_come;       // locks and semaphores serve their waiters in order
    int64_t stall;         // how long one schedule may hold up those who could run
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
    // Asked before `next` if a stall is possible: whether all wait until the next timer is due.
    bool (*stalls)(const Actor *current, bool yielding);
    void (*idle)(void); // nothing could run, so the clock moves
    void (*end)(void);  // the schedule is over, and its goroutines are as it left them

    // What the current step uses, as in core/no_search.h. An object of nullptr is every object.
    void (*touch)(const void *object, TouchMode mode);
    void (*untouch)(const void *object);
    void (*contribute)(const void *place, const Actor *actor);
    void (*depend)(const void *place, const Actor *actor, bool on_all);
} Strategy;

// ---- run.c ----

void sim_init(void);

// Runs one schedule and returns whether it passed. If not, sim/outcome.h tells why; a failure that
// leaves the process unsound ends it instead. `seed` drives the decisions that fairness takes over.
bool sim_run(const Strategy *strategy, Stepping stepping, uint64_t seed);

// Ends the schedule now, without a failure, abandoning every goroutine.
[[noreturn]] void sim_stop(void);

// What the last schedule cost, in units of about one step.
uint64_t sim_work(void);
void sim_charge(uint64_t work);

// Has fn called once when the schedule is over.
void sim_at_end(void (*fn)(void));

// ---- schedule.c ----

extern Plan trace; // the decisions of the current schedule

void schedule_begin(const Strategy *strategy, Stepping stepping, uint64_t seed);
void sim_update_observed(void);
void schedule_finish_trace(Plan *into);
void sim_make_runnable(Actor *actor);
void sim_hand_over_to_fairness(void);

// Leaves the current goroutine, which is parked or has ended, for the next actor.
void sim_run_others(void);
void sim_park_unseen(WaitReason reason); // the journal leaves it out
void sim_switch(G *to);                  // nullptr is the thread's own stack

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
} GoroutineCounts;

extern GoroutineCounts goroutine_counts;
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

// ---- stall.c ----

void stall_reset(void);
bool stall_is_possible(void);
void stall_until_next_timer(const Actor *current);

// ---- locks.c ----

void locks_reset(void);
bool locks_are_held_by(const G *g, const void *lock); // or may be, if it holds very many
void locks_note_wait(G *g);                           // it holds a lock, and has parked for another

// Fails if goroutines wait for each other's locks. `at_limit` says that the schedule has run out.
void locks_check_cycle(bool at_limit);

// ---- spin.c ----

void spin_reset(void);
void spin_point(G *g, Op op, const void *site); // may park it
void spin_touch(const void *object, bool write);
void spin_write(bool to_own_stack);
void spin_acquit(Spin *spin); // it is not spinning, or not any more

// The end of the sleep that a suspect would be in, had it not been parked.
int64_t spin_resume_sleep(Spin *spin, int64_t deadline);

// For a loop with no point in it: makes the goroutine a suspect, hashes its state, and parks it.
bool spin_watch_memory(G *g);
bool spin_hash_state(const G *g, uintptr_t frame, uint64_t *state);
void spin_park_on_memory(G *g);

int spin_count_parked(bool with_sleepers);
bool spin_wake_if_memory_changed(void); // in case they read it with no lock
void spin_wake_once_more(void);         // nobody else can run

// ---- ending.c ----

void ending_reset(void);
void sim_main_returned(void);
bool sim_is_draining(void);

// The two sides of a join, each just after its point. To the search they commute.
void sim_announce_end(const void *task);
void sim_await_end(const void *task, bool has_ended, Waiter **queue);

bool sim_wait_for_others(void); // false if they spin
bool sim_wake_watchers(bool all_blocked);
[[noreturn]] void sim_finish(void); // looks for leaks, and ends the schedule
void sim_idle(void);                // nothing can run: move the clock, or end the schedule

// ---- watchdog.c ----

constexpr int SUSPICIOUS_POLLING = 256;

void watchdog_reset(void);
bool watchdog_check(void);               // returns whether the running actor should give way
void watchdog_new_instant(int64_t time); // before the clock is moved there
uint64_t watchdog_blocks(void);
uint64_t watchdog_blocks_at_instant(void);
[[noreturn]] void watchdog_fail(Failure endless); // or with the reason for it, if one is known
void watchdog_at_next_block(void (*fn)(void));    // of the program's code

// ---- access.c ----

void access_watch(const void *address, size_t size);

// ---- program.c ----

// Loads a program's shared object and notes the state of its globals. Returns nullptr on failure.
void *program_load(const char *path);
void program_restore(void);

// ---- output.c ----

void output_capture(void);
void output_write(const char *bytes, size_t size);
