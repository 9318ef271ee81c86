// The live scheduler's side of core/scheduler.h: goroutines, threads, and the hot operations.
//
// A G is a goroutine, an M is a thread, and a P (live.h) is the right to run goroutines. An M is
// "inside" while it holds a guard or is between goroutines. Inside, it has a P and nobody may take
// it away. runtime_entry.c explains how that is agreed without an atomic instruction.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "arch/compiler.h"
#include "arch/context.h"
#include "arch/thread.h"
#include "core/words.h"
#include "debug/stack.h"
#include "sanitizer/detector.h"

#define SCHED_HAS_THREADS true

// For fields that another thread reads or writes without a lock.
#define PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define POKE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELAXED)
#define ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define PUBLISH(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)

typedef struct G G;
typedef struct M M;
typedef struct P P;

typedef struct Alarm {
    void (*ring)(struct Alarm *); // nullptr for a timer's
    struct AlarmHeap *heap;       // the one that it was last set on
    uint32_t index;               // in that heap, from 1; 0 if it is not set
    uint32_t ringing;             // calls of `ring` that have yet to return
} Alarm;

// A first-in, first-out list of goroutines.
typedef struct {
    G *first, *last;
    int length;
} Queue;

struct G {
    alignas(64) void *context;
    G *next;     // in a Queue, or among the free
    M *thread;   // the only one that can go on with it, if there is one
    char *stack; // its lowest address; nullptr until the goroutine first runs
    struct chanlab_waiter *waiters;
    void *fiber;
    int saved_errno;
    uint32_t stack_size;
    uint8_t reason; // a WaitReason
    bool alive, waiting;
    bool on_cpu;    // it may be in a run queue already, but cannot be resumed until this is false
    bool pinned;    // it stays on `thread`; see pinning.c
    bool unguarded; // see stacks.c
    bool owns_argument;
    bool owns_thread; // the thread is the program's or was made for it, and ends with it

    void (*fn)(void *);
    void *argument;
    const void *created_at;
    int number, parent;
    struct Local *locals;
    Alarm sleep;
    FloatEnvironment first_environment; // its creator's

    int holds;                   // locks and signal handlers that pin it for now
    bool keeps_thread;           // it is pinned for life
    struct KeyValue *key_values; // see pthread_self.c
    void *cleanups;

    alignas(64) unsigned char copy[64]; // a small value of go_copy
};

// M.activity packs three things, so that coming inside is one addition.
constexpr uint64_t PARKING = 1 << 29; // its goroutine is in a wait queue, and has yet to park
constexpr uint64_t DEPTH_MASK = PARKING - 1; // guards held, and one for being in the scheduler
constexpr uint64_t ONE_ENTRY = 2 * PARKING;  // above these, a count of entries
#define INSIDE(activity) ((activity) & (DEPTH_MASK | PARKING))

// Bits of M.mode.
enum {
    MODE_SHARED = 1,    // other Ps are running, so guards must really be locked
    MODE_ATTENTION = 2, // it has lost its P, or is asked to let another goroutine run
};

constexpr int SIZE_CLASSES = 16;

struct M {
    // Written by its own thread only, but for `mode`.
    alignas(64) uint64_t activity;
    unsigned mode;
    unsigned tag; // what it leaves in a guard that it unlocks: even, and different for each P
    G *g;         // nullptr between goroutines
    P *p;         // changed under live.lock
    Queue woken;  // made ready under the guards that it holds
    int *errno_place;

    G *previous; // the one that it is switching away from
    G *chosen;   // one that it has taken from a queue, and that needs the scheduler's own stack
    void *context, *fiber; // the scheduler's own
    uint64_t random;
    bool searching, crowded;
    int64_t contention, contention_since; // see runtime_entry.c
    struct {
        struct Block *first;
        int count;
    } blocks[SIZE_CLASSES]; // see memory.c

    bool at_lock;    // it is waiting for live.lock
    unsigned wakeup; // set when it is given a P
    M *next_idle, *next_of_all;
    pid_t tid; // 0 unless its thread is there
    clockid_t cpu_clock;
    int cpu_timer; // see threads.c
    char *signal_stack;

    // See inspect.c.
    unsigned question;
    bool was_blocked;
    Stack answer;
    const ucontext_t *stopped_at; // while it waits for a P in a signal handler

    // See profile/cpu.c.
    pid_t sampled_tid; // 0 unless there is a timer
    int sample_timer;
};

static inline M *this_m(void) {
    M *m = nullptr;
    LOAD_THREAD_LOCAL(m, chanlab_this_m);
    return m;
}

constexpr int GUARD_HELD = 1;

M *runtime_attend(M *m);
void runtime_lock(unsigned *guard);
void runtime_leave_waking(M *m);
G *thread_adopt_goroutine(void);

// Comes inside, and returns the mode that then holds.
static inline unsigned runtime_step_in(M *m) {
    POKE(m->activity, m->activity + ONE_ENTRY + 1);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return ACQUIRE(m->mode);
}

// The goroutine may be made to wait here, and may come back on another thread.
static inline M *runtime_enter(void) {
    M *m = this_m();
    return UNLIKELY(runtime_step_in(m) & MODE_ATTENTION) ? runtime_attend(m) : m;
}

static inline void runtime_leave(M *m) {
    PUBLISH(m->activity, m->activity - 1);
}

static inline void guard_lock(unsigned *guard) {
    if (LIKELY(runtime_step_in(this_m()) == 0))
        POKE(*guard, GUARD_HELD);
    else
        runtime_lock(guard);
}

static inline void guard_unlock(unsigned *guard) {
    M *m = this_m();
    PUBLISH(*guard, m->tag);
    if (m->woken.first)
        runtime_leave_waking(m);
    else
        runtime_leave(m);
}

static inline G *sched_current(void) {
    G *g = this_m()->g;
    return LIKELY(g) ? g : thread_adopt_goroutine();
}

static inline void sched_will_park(void) {
    M *m = this_m();
    POKE(m->activity, m->activity | PARKING);
    m->g->waiting = true;
}

// A fibre is for one thread at a time, so one that is still parking is waited for.
void goroutine_await(const G *g);
static inline void *sched_fiber(G *g) {
    if (DETECTS_RACES && g != this_m()->g)
        goroutine_await(g);
    return g->fiber;
}

#define sched_point(op, object) ((void)0)
#define sched_access(address, size, write)                                                         \
    detector_access(address, size, write, __builtin_return_address(0))

static inline void sched_touch(const void *) {}
static inline void sched_progress(void) {}
static inline void sched_note(Note, const void *, int64_t) {}
