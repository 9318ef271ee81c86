// Threads. Most are workers, which run whatever goroutines their P has. The others are pinned to
// one goroutine: a thread that the program made and that then used go.h, or a thread made for a
// goroutine of a program with native thread-locals. An M is never freed, only used again.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/random.h"
#include "live/inspect.h"
#include "live/live.h"

constexpr int MAX_WORKERS = 10000;
constexpr int SIGNAL_STACK = 128 << 10;
constexpr int NO_TIMER = -1;

// Its caches look full and its mode asks for attention, so a new thread soon gets an M of its own.
M unknown_thread = {.mode = MODE_ATTENTION, .blocks[0 ... SIZE_CLASSES - 1].count = INT32_MAX};
[[gnu::used]] thread_local M *chanlab_this_m = &unknown_thread;
thread_local int64_t bytes_until_sample, handlers_running;

static pthread_key_t at_thread_exit;
static sigset_t program_mask;
static M *unused_threads; // under live.lock
static int workers;

// A handler of the program's may use go.h, so none may run while a thread comes or goes. Returns
// the mask that the thread had.
static sigset_t block_signals(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

// Needs live.lock.
static M *make_m(void) {
    M *m = unused_threads;
    if (m) {
        unused_threads = m->next_idle;
    } else {
        char *pages = os_map(SIGNAL_STACK + sizeof(M));
        if (!pages)
            return nullptr;
        m = (M *)(pages + SIGNAL_STACK);
        m->signal_stack = pages;
        m->next_of_all = live.all_threads;
        PUBLISH(live.all_threads, m);
    }
    m->activity = 0;
    m->g = nullptr;
    m->cpu_timer = NO_TIMER;
    m->random = (uint64_t)sched_now() * GOLDEN_RATIO ^ (uintptr_t)m;
    live.threads++;
    return m;
}

static void drop_m(M *m) {
    m->next_idle = unused_threads;
    unused_threads = m;
    live.threads--;
}

static M *must_make_m(void) {
    live_lock();
    M *m = make_m();
    live_unlock();
    if (!m)
        fatal_resources("memory for another thread");
    return m;
}

static void become(M *m) {
    chanlab_this_m = m;
    m->errno_place = &errno;
    detector_excuse(&errno, sizeof errno); // goroutines take turns with it
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    m->cpu_clock = clock;
    sigaltstack(&(stack_t){.ss_sp = m->signal_stack, .ss_size = SIGNAL_STACK}, nullptr);
    pthread_setspecific(at_thread_exit, m);
    __atomic_store_n(&m->tid, os_thread_id(), __ATOMIC_SEQ_CST);
    inspect_wait();
}

// Makes g stand for the code that this thread is running.
static void carry(M *m, G *g) {
    pthread_attr_t attributes;
    size_t size = 0;
    race_look_away();
    // A signal handler may have interrupted malloc, which pthread_getattr_np calls.
    if (!handlers_running && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, (void **)&g->stack, &size);
        pthread_attr_destroy(&attributes);
    } else { // it needs /proc for the first thread. Any other has its record at its stack's top.
        size = (size_t)8 << 20;
        char *near_top = (char *)__builtin_frame_address(0) + 4096;
        g->stack = (m->tid == live.process ? near_top : (char *)pthread_self()) - size;
    }
    race_look_back();
    g->stack_size = size < INT32_MAX ? size : INT32_MAX;
    g->stack += size - g->stack_size;
    m->g = g;
    m->fiber = detector_new_fiber(0, nullptr);
}

// The thread starts with all signals blocked.
static bool create(void *(*fn)(void *), void *argument, size_t stack_size) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stack_size);
    pthread_attr_setguardsize(&attributes, STACK_GUARD);
    pthread_t thread;
    int before = errno;
    sigset_t mask = block_signals();
    bool created = pthread_create(&thread, &attributes, fn, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    errno = before;
    pthread_attr_destroy(&attributes);
    return created;
}

static void *work(void *argument) {
    M *m = argument;
    m->fiber = race_fiber();
    become(m);
    pthread_sigmask(SIG_SETMASK, &program_mask, nullptr);
    procs_await(m);
    schedule();
}

bool threads_used_up(void) {
    return workers == MAX_WORKERS && !live.idle_threads;
}

// Making a thread calls malloc, so a signal handler leaves that to the monitor.
M *thread_spare(void) {
    M *m = live.idle_threads;
    if (m) {
        live.idle_threads = m->next_idle;
        return m;
    }
    m = workers < MAX_WORKERS && !handlers_running ? make_m() : nullptr;
    if (!m)
        return nullptr;
    m->activity = 1; // a scheduler is inside
    if (!create(work, m, STACK_SIZE)) {
        drop_m(m);
        return nullptr;
    }
    workers++;
    return m;
}

static void *run_pinned(void *argument) {
    G *g = argument;
    M *m = g->thread;
    become(m);
    carry(m, g);
    pthread_sigmask(SIG_SETMASK, &program_mask, nullptr);
    procs_await(m);
    g->on_cpu = true;
    errno = 0;
    runtime_leave(m);
    goroutine_run(g);
    return nullptr;
}

void thread_pin(G *g) {
    g->thread = must_make_m();
    g->thread->activity = 1;
    g->pinned = g->owns_thread = true;
    if (!create(run_pinned, g, STACK_SIZE + STACK_GUARD))
        fatal_resources("threads: with native thread-local variables, each goroutine needs one");
}

static G *adopt_as(M *m, bool pinned) {
    become(m);
    G *g = goroutine_for_thread();
    carry(m, g);
    g->pinned = g->owns_thread = pinned;
    g->thread = pinned ? m : nullptr;
    g->on_cpu = true;
    PUBLISH(g->alive, true);
    return g;
}

M *thread_adopt(void) {
    int before = errno;
    sigset_t mask = block_signals();
    if (this_m() != &unknown_thread) { // a signal handler has just done this
        pthread_sigmask(SIG_SETMASK, &mask, nullptr);
        return this_m();
    }
    live_lock();
    live.without_p++;
    live_unlock();
    M *m = must_make_m();
    m->mode = MODE_ATTENTION;
    adopt_as(m, true);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    errno = before;
    return m;
}

G *thread_adopt_goroutine(void) {
    M *m = this_m();
    return (m == &unknown_thread ? thread_adopt() : m)->g;
}

// A thread is ending, and takes the goroutine that it was running with it.
static void leave(void *argument) {
    M *m = argument;
    G *g = m->g;
    block_signals();
    locals_free(g);
    live_lock();
    g->alive = false;
    m->g = nullptr;
    POKE(m->tid, 0);
    if (m->p)
        procs_hand_off(m);
    else
        live.without_p--;
    if (m->cpu_timer != NO_TIMER)
        syscall(SYS_timer_delete, m->cpu_timer);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, nullptr);
    if (g->owns_thread)
        detector_end_fiber(m->fiber);
    chanlab_this_m = &unknown_thread;
    drop_m(m);
    monitor_wake(); // the others may now be in a deadlock
    live_unlock();
    goroutine_recycle(nullptr, g);
}

// The C library cannot end a thread from a goroutine's stack, so the kernel is asked directly. It
// marks the thread's robust mutexes. The goroutine's stack is in use to the last, and is not freed.
void thread_retire(void) {
    M *m = this_m();
    block_signals();
    live_lock();
    workers -= m->tid != live.process;
    live_unlock();
    leave(m);
    for (;;)
        syscall(SYS_exit, 0);
}

// A timer on the thread's processor time signals only a thread that is computing, and so never
// interrupts a system call. Its handler is in signals.c.
void thread_chase(M *m, bool on) {
    int before = errno;
    if (on && m->cpu_timer == NO_TIMER && !DETECTS_RACES)
        os_timer_make(m->cpu_clock, m->tid, RUNTIME_SIGNAL, &m->cpu_timer);
    if (m->cpu_timer != NO_TIMER)
        os_timer_repeat(m->cpu_timer, on ? 100 * MICROSECOND : 0);
    errno = before;
}

void thread_start_helper(void *(*fn)(void *)) {
    if (!create(fn, nullptr, 4 * STACK_SIZE))
        fatal_resources("threads");
}

M *threads_init(void) {
    pthread_key_create(&at_thread_exit, leave);
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, RUNTIME_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &ours, nullptr);
    pthread_sigmask(SIG_SETMASK, nullptr, &program_mask);
    M *m = must_make_m();
    adopt_as(m, live.thread_each);
    return m;
}
