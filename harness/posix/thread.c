// Threads are goroutines that can be joined. The start happens after the create, and the join after
// the end.
#include <errno.h>

#include "posix/posix.h"
#include "sim/heap.h"

#define THREAD_MAGIC 0x54485244U

typedef struct Thread {
    unsigned magic;
    bool finished, detached, joined;
    void *(*fn)(void *);
    void *argument, *result;
    Waiter *joiner;
} Thread;

static Thread *new_thread(void) {
    Thread *thread = heap_alloc_zeroed(sizeof *thread);
    thread->magic = THREAD_MAGIC;
    return thread;
}

pthread_t thread_self(void) {
    G *g = sim.current;
    if (!g->thread)
        g->thread = new_thread();
    return (pthread_t)g->thread;
}

static void finish(Thread *thread, void *result) {
    keys_run_destructors();
    sim_point(OP_MOCK, thread, (const void *)thread->fn);
    thread->result = result;
    thread->finished = true;
    sim_announce_end(thread);
    race_release(thread);
    waitq_wake_all(&thread->joiner);
    process_thread_ends();
}

static void run(void *argument) {
    Thread *thread = argument;
    finish(thread, thread->fn(thread->argument));
}

void thread_exit(void *result) {
    if (subject.is_test && sim.current->role != ROLE_THREAD)
        sched_fail(failure_thread_exit_in_test());
    fiber_abandon_frames(&sim.current->fiber, __builtin_frame_address(0));
    finish((Thread *)thread_self(), result);
    sim_exit_goroutine();
}

int thread_create(pthread_t *id, bool detached, size_t stack_size, void *(*fn)(void *),
                  void *argument, const void *site) {
    Thread *thread = new_thread();
    thread->detached = detached;
    thread->fn = fn;
    thread->argument = argument;
    sim_access(id, sizeof *id, true, site);
    *id = (pthread_t)thread;
    sim_spawn_thread(run, thread, stack_size, (const void *)fn, site)->thread = thread;
    return 0;
}

static Thread *checked(pthread_t id) {
    Thread *thread = (Thread *)id;
    if (!heap_block_at(thread) || thread->magic != THREAD_MAGIC)
        sched_fail(failure_unknown_thread());
    return thread;
}

int thread_join(pthread_t id, void **result, const void *site) {
    Thread *thread = checked(id);
    sim_point(OP_WAIT, thread, site);
    if (thread == sim.current->thread)
        return EDEADLK;
    if (thread->joined)
        sched_fail(failure_joined_twice());
    if (thread->detached)
        return EINVAL;
    thread->joined = true;
    sim_await_end(thread, thread->finished, &thread->joiner);
    race_acquire(thread);
    if (result) {
        sim_access((void *)result, sizeof *result, true, site);
        *result = thread->result;
    }
    return 0;
}

int thread_detach(pthread_t id, const void *site) {
    Thread *thread = checked(id);
    sim_point(OP_CALL, thread, site);
    if (thread->detached || thread->joined)
        return EINVAL;
    thread->detached = true;
    return 0;
}

EXPORT int WRAP(pthread_create)(pthread_t *id, const pthread_attr_t *attributes,
                                void *(*fn)(void *), void *argument) {
    int state = PTHREAD_CREATE_JOINABLE;
    attributes_check(attributes, &THREAD_ATTRIBUTES);
    size_t stack_size = 0;
    if (attributes) {
        pthread_attr_getdetachstate(attributes, &state);
        // Unlike pthread_attr_getstacksize, this gives 0 if no size has been set.
        pthread_attr_getstack(attributes, &(void *){nullptr}, &stack_size);
    }
    if (stack_size > MAX_STACK_REQUEST)
        return EAGAIN;
    return thread_create(id, state == PTHREAD_CREATE_DETACHED, stack_size, fn, argument, CALLER);
}

EXPORT int WRAP(pthread_join)(pthread_t id, void **result) {
    return thread_join(id, result, CALLER);
}

EXPORT int WRAP(pthread_detach)(pthread_t id) {
    return thread_detach(id, CALLER);
}

EXPORT void WRAP(pthread_exit)(void *result) {
    thread_exit(result);
}

EXPORT pthread_t WRAP(pthread_self)(void) {
    return thread_self();
}

EXPORT int WRAP(pthread_equal)(pthread_t a, pthread_t b) {
    return a == b;
}

EXPORT int WRAP(sched_yield)(void) {
    sched_point(OP_YIELD, nullptr);
    return 0;
}

SAME_AS(pthread_yield, sched_yield);

// Requests that change how fast a thread runs or what it is called, but not what it may do.
EXPORT int WRAP(pthread_setname_np)(void) {
    return 0;
}

SAME_AS(pthread_setaffinity_np, pthread_setname_np);
SAME_AS(pthread_setconcurrency, pthread_setname_np);
SAME_AS(sched_setaffinity, pthread_setname_np);
