// The simulator's side of core/scheduler.h: its goroutines, its state, and the hot operations.
//
// One thread runs everything. An actor is a goroutine or a due timer. A step is what one actor does
// between two decisions: one operation on shared objects, with the private code around it.
#pragma once

#include <stdint.h>

#include "arch/compiler.h"
#include "core/words.h"
#include "sanitizer/sanitizer.h"
#include "sim/spin.h"

#define SCHED_HAS_THREADS false

typedef struct G G;
struct chanlab_waiter;

// Where steps begin and end, and so what the numbers of a plan mean.
typedef enum {
    STEPS_OF_FORMAT_1, // of the first replay tokens: exact time, first-come locks, no parked loops
    STEPS_OF_SAMPLING,
    STEPS_OF_PROOF, // the same behaviours, cut so that more steps commute
    STEPPINGS
} Stepping;

constexpr int MAX_HELD = 8; // locks that are remembered for one goroutine

typedef struct Actor {
    G *goroutine;  // nullptr for a timer
    uint32_t id;   // in order of first appearance in the schedule, from 1
    uint32_t memo; // the strategy's; starts at 0
    bool runnable;

    // Its next step. After a wake-up that is OP_RESUME, at the site where it blocked.
    Op op;
    const void *object, *site;
    const struct chanlab_mutex *wants; // in a proof: it cannot go on until this is free

    // Its place on the virtual clock.
    int64_t wake_at;
    uint32_t clock_index; // 0 if it is not waiting for a time
} Actor;

typedef Actor Alarm;

// A program's goroutines and threads differ in how they may end; a test's are left out of counts.
typedef enum { ROLE_GOROUTINE, ROLE_THREAD, ROLE_TEST } Role;

struct G {
    Actor actor;
    void *context;
    Fiber fiber;
    size_t stack_size;     // as the program knows it
    uintptr_t stack_limit; // for the program's frames, or 0 if only the guard stops them

    bool fresh;      // just started or woken: its next operation belongs to the same step
    int indivisible; // depth of `atomically` blocks
    int saved_errno;

    bool alive, started;
    bool left_frames; // it ended without returning from its functions
    Role role;
    int number, parent; // as in dumps: the main goroutine is 1
    void (*fn)(void *);
    void *argument;
    const void *entry, *created_at; // the program's function, and where it was started

    bool parked; // until it runs again
    WaitReason reason;
    struct chanlab_waiter *waiters;
    G *next; // among those in wait_blocked, or those that have ended

    int lock_count;
    const void *locks[MAX_HELD]; // that it holds
    const void *frames_end;      // if the program's frames end well short of the stack's top
    Spin spin;

    struct Thread *thread;    // posix/: its pthread_t
    struct Private *privates; // posix/: its thread-local values
    struct Fences *fences;    // posix/: what its memory fences act on
};

typedef struct {
    G *current; // nullptr between schedules
    const struct Strategy *strategy;
    const Actor *last; // who made the latest step
    Spin *spin;        // its goroutine's, or a spare for a timer
    Stepping stepping;
    bool first_come;
    bool work_takes_time;
    bool incomplete; // something that could have happened was not offered as a choice
    bool observed;   // a strategy, a spinner or the journal wants to hear of each operation
    bool explaining; // the journal is on
    bool watching;   // plain reads and writes need sim_access's attention
    bool recording;  // decisions are still the strategy's, and go in the trace
    bool clock_read; // since the watchdog last looked

    uint32_t steps;
    uint32_t check_at; // the step at which the watchdog next looks
    uint32_t polling;  // weight of the steps since the last progress; see watchdog.c
    int64_t fuel;      // basic blocks until the watchdog next looks
    int runnable;      // actors, not counting the running one
    int alive;         // goroutines
    uint32_t actors;
    int64_t now;
    int64_t stall_left; // of the schedule's allowance
    Trail trail;        // since the latest point
    int suspects;       // goroutines that may be spinning

    uintptr_t stack_limit; // the current goroutine's
} Sim;

extern Sim sim;

// What the program has been seen to do, in any schedule so far. The less it does, the more of its
// steps commute. A proof holds only if this is the same at its end as at its start.
enum { READS_COUNTS = 1, READS_PEAK = 2 };
constexpr int SITE_SLOTS = 4096;
typedef struct {
    int counts_read;                   // of goroutines
    uint64_t sent_on[SITE_SLOTS / 64]; // the channels that are made at a site
} Habits;

extern Habits habits;

constexpr int POLL_WEIGHT = 16;

void sim_point(Op op, const void *object, const void *site);
void sim_touch(const void *object, TouchMode mode);
void sim_untouch(const void *object);
void sim_contribute(const void *place, G *g);
void sim_depend(const void *place, G *g, bool on_all);
void sim_end_step(void);
void locks_taken(const void *lock);
void locks_given_back(const void *lock);
void sim_watched_access(const void *address, size_t size, bool write, const void *site);
void journal_note(Note note, const void *object, int64_t value);

#define sched_point(op, object) sim_point(op, object, __builtin_return_address(0))

static inline G *sched_current(void) {
    return sim.current;
}

// Only ThreadSanitizer has fibres. Elsewhere it need only tell goroutines apart.
static inline void *sched_fiber(G *g) {
    return SANITIZER_HAS_FIBERS ? g->fiber.handle : g;
}

static inline void guard_lock(const unsigned *guard) {}
static inline void guard_unlock(const unsigned *guard) {}
static inline void sched_will_park(void) {}

static inline void sched_touch_as(const void *object, TouchMode mode) {
    if (UNLIKELY(sim.observed))
        sim_touch(object, mode);
}

static inline void sched_touch(const void *object) {
    sched_touch_as(object, TOUCH_WRITE);
}

// core/no_search.h explains these.

void sched_wake_rivals(struct chanlab_waiter **queue);
void sched_retry(Op op, const void *lock);
int64_t sched_read_clock(void);

static inline bool sched_is_first_come(void) {
    return sim.first_come;
}

static inline bool is_proving(void) {
    return UNLIKELY(sim.stepping == STEPS_OF_PROOF);
}

static inline void sched_will_lock(const struct chanlab_mutex *mu) {
    if (is_proving() && !sim.first_come) {
        sim.current->actor.wants = mu;
        sim.current->fresh = false;
    }
}

static inline void sched_changed(void) {
    sim.spin->changed = true;
}

static inline void sched_untouch(const void *object) {
    if (is_proving())
        sim_untouch(object);
}

static inline void sched_contribute(const void *place, G *g) {
    if (is_proving())
        sim_contribute(place, g);
}

static inline void sched_depend(const void *place, G *g, bool on_all) {
    if (is_proving())
        sim_depend(place, g, on_all);
}

static inline void sched_note_sending(const void *made_at) {
    uintptr_t slot = (uintptr_t)made_at % SITE_SLOTS;
    habits.sent_on[slot / 64] |= UINT64_C(1) << slot % 64;
}

static inline bool sched_has_seen_sending(const void *made_at) {
    uintptr_t slot = (uintptr_t)made_at % SITE_SLOTS;
    return !is_proving() || habits.sent_on[slot / 64] >> slot % 64 & 1;
}

static inline void sched_did_not_wait(void) {
    if (is_proving())
        sim_end_step();
}

// The goroutine has taken a lock or a semaphore's unit (+1), or given one back (-1).
static inline void sim_hold(const void *object, int change) {
    sim.spin->holds += change;
    sim.spin->holdings += change * (uintptr_t)object;
}

static inline void sim_access(const void *address, size_t size, bool write, const void *site) {
    if (UNLIKELY(sim.explaining))
        sim_watched_access(address, size, write, site);
    sanitizer_access(address, size, write, site);
}

static inline void sched_access(const void *address, size_t size, bool write) {
    sim_access(address, size, write, sim.current->actor.site);
}

static inline void sched_progress(void) {
    sim.polling = 0;
    sched_changed();
}

static inline void sched_note(Note note, const void *object, int64_t value) {
    if (note == NOTE_REFUSED)
        sim.polling += POLL_WEIGHT;
    else if (note == NOTE_LOCKED || note == NOTE_RLOCKED)
        locks_taken(object);
    else if (note == NOTE_UNLOCKED)
        locks_given_back(object);
    if (UNLIKELY(sim.explaining))
        journal_note(note, object, value);
}
