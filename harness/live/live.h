// The live scheduler's state, and what its files offer each other. docs/learners/live.md has the
// overview.
#pragma once

#include <signal.h>

#include "core/scheduler.h"
#include "go.h"
#include "live/os.h"

constexpr int64_t TIME_SLICE = 10 * MILLISECOND;
#define RUNTIME_SIGNAL SIGURG // as in Go: few programs use it, and debuggers pass it on quietly

// Goroutines that enter the runtime more often than this do little but talk to each other, and
// usually do that faster on one core than on two.
constexpr int CHATTY_NANOSECONDS = 150;

constexpr int MAX_PROCS = 1024;
constexpr int STACKS_CACHED = 32;

typedef struct AlarmHeap {
    unsigned guard;
    uint32_t count, room;
    struct Due *entries;
    int64_t earliest; // or NEVER
} AlarmHeap;

struct P {
    alignas(128) unsigned guard; // protects the next two
    G *run_next;                 // woken by the running goroutine, and so likely to be cached
    Queue queue;

    // Its M's own.
    uint32_t switches;
    int budget;  // switches until the next housekeeping
    bool nudged; // by the monitor: do housekeeping at the next switch
    int next_number, numbers_left;
    G *free_goroutines;
    int free_count;
    int stack_count;
    char *stacks[STACKS_CACHED];

    alignas(64) AlarmHeap alarms;

    // Under live.lock.
    alignas(64) M *m; // nullptr while it is idle
    P *next_idle;
};

typedef struct {
    // Fixed at the start.
    P *procs;
    int proc_count;
    pid_t process;
    bool thread_each; // the program has native thread-locals, so no goroutine may change threads

    // Set by files that are linked only into the programs that need them.
    bool (*awaits_signal)(void);     // whether a signal handler may yet wake a goroutine
    void (*destroy_key_values)(G *); // calls the destructors of its pthread keys

    // Read without the lock, as hints.
    bool eager;    // whether new work wakes an idle P; if not, the monitor watches for the need
    int searching; // Ms that are looking for work to steal, or have been woken to
    int active;    // Ps that have an M
    bool dying;

    alignas(64) unsigned lock; // protects `active` and all below
    Queue queue;               // the global run queue
    P *idle_procs;
    M *idle_threads, *all_threads;
    M *solo;       // the M of the only active P, if that leaves its guards unlocked
    int without_p; // goroutines that have lost their P, and run or block without one
    int threads;   // that the runtime knows of
    M *poller;     // the idle M that waits for the network and the next alarm
    int64_t poll_until;
} Live;

extern Live live; // start.c

// ---- procs.c: who has which P. All but the first four need live.lock. ----

void live_lock(void);
void live_unlock(void);
void procs_wake(void);      // starts an idle P, to search for work
void procs_await(M *m);     // sleeps until m has been given a P
bool procs_take_idle(M *m); // false if there is none
void procs_release(M *m);
void procs_pass(M *from, M *to);
void procs_hand_off(M *m); // to whichever thread is free

static inline void procs_work_added(void) {
    if (UNLIKELY(PEEK(live.eager) && PEEK(live.active) < live.proc_count && !PEEK(live.searching)))
        procs_wake();
}

// ---- runtime_entry.c. The first two need live.lock. ----

void runtime_share(void);  // makes live.solo lock its guards
bool runtime_revoke(M *m); // returns true if m is outside, and its P may be taken
void runtime_regain(M *m); // waits for a P, for a goroutine that has lost its own
void runtime_crowd(M *m);  // asks m to leave its goroutines to the other Ps
void runtime_add_contention(M *m, int64_t nanoseconds);
void runtime_lock_shared(M *m, unsigned *guard);

// ---- threads.c ----

extern M unknown_thread;          // what this_m() gives in a thread that the runtime has not met
M *thread_adopt(void);            // makes the calling thread a goroutine, without a P
M *thread_spare(void);            // an idle or new M, or nullptr; needs live.lock
void thread_pin(G *g);            // gives a new goroutine a thread of its own
void thread_chase(M *m, bool on); // whether m is interrupted whenever it uses the processor
void thread_start_helper(void *(*fn)(void *));
M *threads_init(void);                 // returns the M of the calling thread
bool threads_used_up(void);            // no more workers can be had; needs live.lock
[[noreturn]] void thread_retire(void); // ends this thread, and the goroutine on it

// How many of the program's signal handlers this thread is in.
[[gnu::tls_model("local-exec")]] extern thread_local int64_t handlers_running;

// The heap profile's countdown, which is set out of reach while the thread is in the profiler.
[[gnu::tls_model("local-exec")]] extern thread_local int64_t bytes_until_sample;
static inline bool thread_in_profiler(void) {
    return bytes_until_sample > INT64_MAX / 2;
}

// ---- pinning.c. Each is for the calling goroutine, if there is one. ----

void thread_hold(void); // pins it until the matching thread_let_go
void thread_let_go(void);
void thread_keep(void); // pins it for life

// ---- memory.c ----

void memory_keep_none(void); // from now on, each channel and timer has its own malloc and free

// ---- goroutines.c ----

G *goroutine_for_thread(void);      // for code that is running already
void goroutine_run(G *g);           // calls its function, and then goroutine_finish
void goroutine_finish(G *g);        // frees what it leaves
void goroutine_recycle(P *p, G *g); // p may be nullptr
bool goroutines_remain(void);
size_t goroutines_made(void); // dead ones too
G *goroutine_at(size_t index);
void locals_free(G *g);

// ---- switch.c ----

void switch_init(M *first);
void switch_from_scheduler(M *m, G *g);
void switch_step_aside(M *m);            // sends the running goroutine to the global queue
[[noreturn]] void switch_for_ever(void); // ends the running goroutine, wherever it is

// ---- schedule.c ----

[[noreturn]] void schedule(void);

// ---- stacks.c ----

constexpr size_t STACK_SIZE = 256 << 10;
constexpr size_t STACK_GUARD = 64 << 10;

void stack_give(P *p, G *g);
void stack_take_back(P *p, G *g);
void stack_set_guard(const G *g, bool on); // for one that is `unguarded`
int64_t stacks_sweep(int64_t now);         // returns when it is next due

// ---- alarms.c ----

void alarm_settle(Alarm *alarm); // waits until a cancelled alarm has stopped ringing
void alarms_ring(AlarmHeap *heap);
int64_t alarms_earliest(void);

// ---- poller.c ----

void poller_init(void);
bool poller_awaited(void);        // whether any goroutine waits for the network
bool poller_has_news(void);       // without taking it
Queue poller_wait(int64_t until); // returns the goroutines that can go on; 0 does not wait
void poller_interrupt(void);

// ---- monitor.c, signals.c, fatal.c ----

void fatal_init(void);
void monitor_start(void);
void monitor_start_helper(void *(*fn)(void *)); // a lasting thread that hides no deadlock
void monitor_wake(void);                        // needs live.lock
void signals_init(void);
void signals_handle(int number, void (*handler)(int, siginfo_t *, void *), int flags);
[[noreturn]] void fatal_deadlock(void);
[[noreturn]] void fatal_resources(const char *what);
