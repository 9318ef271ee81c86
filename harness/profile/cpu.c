// The CPU profile. Each thread of the scheduler gets a timer on its own processor time, which
// signals only a thread that is computing, and so leaves blocking calls alone. The handler runs on
// the thread's signal stack and leaves a trace in a slot. A collector thread empties the slots, and
// gives new threads their timers.
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "profile/profile.h"

constexpr int64_t PERIOD = 10 * MILLISECOND; // as in Go

static const Measures CPU = {
    2, {{"samples", "count"}, {"cpu", "nanoseconds"}}, 1, {"cpu", "nanoseconds"}};

typedef enum { EMPTY, FILLING, FULL } SlotState;

typedef struct {
    unsigned state;
    int periods;
    Trace trace;
} Slot;

constexpr int SLOTS = 2 * MAX_PROCS;

static Slot slots[SLOTS];
static unsigned next_slot;
static int periods_lost; // to full slots

static unsigned lock; // protects these, and the timers
static unsigned running;
static bool has_collector;
static int64_t began;
static Profile profile;

static void on_timer(int, siginfo_t *info, void *argument) {
    const ucontext_t *context = argument;
    if (info->si_code != SI_TIMER || !PEEK(running))
        return;
    int periods = 1 + info->si_overrun;
    Slot *slot = &slots[__atomic_fetch_add(&next_slot, 1, __ATOMIC_RELAXED) % SLOTS];
    if (!__atomic_compare_exchange_n(&slot->state, &(unsigned){EMPTY}, FILLING, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
        __atomic_fetch_add(&periods_lost, periods, __ATOMIC_RELAXED);
        return;
    }
    int before = errno;
    slot->periods = periods;
    if (detector_has_code_at(SIGNAL_PC(context)))
        slot->trace = trace_named("(race detector)");
    else
        trace_take(&slot->trace, context);
    errno = before;
    PUBLISH(slot->state, FULL);
}

static void add(Trace trace, int periods) {
    if (trace.depth == 0)
        trace = trace_named("(runtime)");
    profile_add(&profile, &trace, (double[MAX_VALUES]){periods, (double)periods * PERIOD});
}

static void empty_slots(void) {
    for (Slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (ACQUIRE(slot->state) != FULL)
            continue;
        add(slot->trace, slot->periods);
        PUBLISH(slot->state, EMPTY);
    }
    add(trace_named("(lost samples)"), __atomic_exchange_n(&periods_lost, 0, __ATOMIC_RELAXED));
}

// An M can pass to another thread, so its timer is checked against the thread that it has now.
// Returns false, with errno set, if the kernel has no timer to give.
static bool set_timers(bool on) {
    for (M *m = ACQUIRE(live.all_threads); m; m = m->next_of_all) {
        pid_t tid = on ? ACQUIRE(m->tid) : 0;
        if (tid == m->sampled_tid)
            continue;
        if (m->sampled_tid)
            syscall(SYS_timer_delete, m->sample_timer);
        m->sampled_tid = 0;
        if (tid && os_timer_make(m->cpu_clock, tid, SIGPROF, &m->sample_timer)) {
            m->sampled_tid = tid;
            os_timer_repeat(m->sample_timer, PERIOD);
        } else if (tid && errno != EINVAL) { // which means that the thread has just ended
            return false;
        }
    }
    return true;
}

[[noreturn]] static void *collect(void *) {
    profiler_enter();
    for (;;) {
        unsigned seen = PEEK(running);
        os_wait(&running, seen, seen ? PERIOD : NEVER);
        os_lock(&lock);
        if (running) {
            set_timers(true);
            empty_slots();
        }
        os_unlock(&lock);
    }
}

bool cpu_start(void) {
    os_lock(&lock);
    if (running) {
        os_unlock(&lock);
        errno = EBUSY;
        return false;
    }
    if (!has_collector)
        monitor_start_helper(collect);
    has_collector = true;
    signals_handle(SIGPROF, on_timer, 0); // for good, since a signal may outlive its timer
    empty_slots();                        // of any sample that came too late for the last profile
    profile_free(&profile);
    profile = profile_make(&CPU, PERIOD);
    began = sched_now();
    bool started = set_timers(true);
    if (!started)
        set_timers(false);
    POKE(running, started);
    os_wake(&running);
    os_unlock(&lock);
    return started;
}

Profile cpu_stop(void) {
    os_lock(&lock);
    set_timers(false);
    POKE(running, false);
    empty_slots();
    Profile taken = profile;
    taken.duration = sched_now() - began;
    profile = (Profile){0};
    os_unlock(&lock);
    return taken;
}
