// The simulator's side of core/scheduler.h: its goroutines, its state, and the hot operations.
//
// One thread runs everything. An actor is a goroutine or a due timer. A step is what one actor does
// between two decisions: one operation on shared objects, with the private code around it.
#pragma once

#include <stdint.h>

#include "arch/compiler.h"
#include "core/words.h"
#include "sanitizer/sanitizer.h"

#define SCHED_HAS_THREADS false

typedef struct G G;

typedef struct Actor {
    G *goroutine;  // nullptr for a timer
    uint32_t id;   // in order of first appearance in the schedule, from 1
    uint32_t memo; // the strategy's; starts at 0
    bool runnable;

    // Its next step. After a wake-up that is OP_RESUME, at the site where it blocked.
    Op op;
    const void *object, *site;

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

    struct Thread *thread;    // posix/: its pthread_t
    struct Private *privates; // posix/: its thread-local values
    struct Fences *fences;    // posix/: what its memory fences act on
};

typedef struct {
    G *current; // nullptr between schedules
    const struct Strategy *strategy;
    const Actor *last; // who made the latest step
    bool observed;     // a strategy or the journal wants to hear of each operation
    bool explaining;   // the journal is on
    bool watching;     // plain reads and writes need sim_access's attention
    bool recording;    // decisions are still the strategy's, and go in the trace
    bool clock_read;   // since the watchdog last looked

    uint32_t steps;
    uint32_t check_at; // the step at which the watchdog next looks
    uint32_t stalled;  // weight of the steps since the last progress; see watchdog.c
    int64_t fuel;      // basic blocks until the watchdog next looks
    int runnable;      // actors, not counting the running one
    int alive;         // goroutines
    uint32_t actors;
    int64_t now;

    uintptr_t stack_limit; // the current goroutine's
} Sim;

extern Sim sim;

constexpr int POLL_WEIGHT = 16;

void sim_point(Op op, const void *object, const void *site);
void sim_touch(const void *object, bool write);
void sim_watched_access(const void *address, size_t size, bool write, const void *site);
void journal_note(Note note, const void *object, int64_t value);

#define sched_point(op, object) sim_point(op, object, __builtin_return_address(0))

static inline G *sched_current(void) {
    return sim.current;
}

static inline void *sched_fiber(G *g) {
    return g->fiber.handle;
}

static inline void guard_lock(const unsigned *guard) {}
static inline void guard_unlock(const unsigned *guard) {}
static inline void sched_will_park(void) {}

static inline void sched_touch(const void *object) {
    if (UNLIKELY(sim.observed))
        sim_touch(object, true);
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
    sim.stalled = 0;
}

static inline void sched_note(Note note, const void *object, int64_t value) {
    if (note == NOTE_REFUSED)
        sim.stalled += POLL_WEIGHT;
    if (UNLIKELY(sim.explaining))
        journal_note(note, object, value);
}
