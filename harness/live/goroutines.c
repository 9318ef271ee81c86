// Making goroutines. A G is never freed, so that a dump can look at all of them without a lock.
// A goroutine gets its stack only when it first runs.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "live/queue.h"

constexpr int SLAB = 4096;
constexpr int MAX_SLABS = 65536;
constexpr int BATCH = 64;
constexpr int NUMBERS_AT_ONCE = 16;

static unsigned lock; // protects these
static G *slabs[MAX_SLABS];
static size_t made;
static G *free_batches; // lists of BATCH, chained through their first's `context`
static G *free_singles; // of threads that had no P

static uint64_t numbers_given;

size_t goroutines_made(void) {
    return ACQUIRE(made);
}

G *goroutine_at(size_t index) {
    return &slabs[index / SLAB][index % SLAB];
}

bool goroutines_remain(void) {
    for (size_t i = 0; i < goroutines_made(); i++)
        if (ACQUIRE(goroutine_at(i)->alive))
            return true;
    return false;
}

// The caller holds the lock.
static G *take_batch(void) {
    G *first = free_batches;
    if (first) {
        free_batches = first->context;
        return first;
    }
    size_t slab = made / SLAB;
    if (slab < MAX_SLABS && !slabs[slab])
        slabs[slab] = os_map(SLAB * sizeof(G));
    if (slab == MAX_SLABS || !slabs[slab])
        fatal_resources("memory for another goroutine");
    first = goroutine_at(made);
    for (int i = 0; i + 1 < BATCH; i++)
        first[i].next = &first[i + 1];
    PUBLISH(made, made + BATCH);
    return first;
}

// Returns the first of `count` numbers. They start again from 2 rather than overflow.
static int take_numbers(int count) {
    uint64_t given = __atomic_fetch_add(&numbers_given, count, __ATOMIC_RELAXED);
    return given == 0 ? 1 : (int)((given - 1) % (INT_MAX - 2 * NUMBERS_AT_ONCE)) + 2;
}

static inline G *clear(G *g, int number) {
    g->thread = nullptr;
    g->stack = nullptr;
    g->stack_size = STACK_SIZE;
    g->waiting = g->on_cpu = g->pinned = g->unguarded = g->owns_argument = false;
    g->owns_thread = g->keeps_thread = false;
    g->holds = 0;
    g->cleanups = nullptr;
    g->number = number;
    return g;
}

static inline G *take(P *p) {
    if (UNLIKELY(!p->free_goroutines)) {
        os_lock(&lock);
        p->free_goroutines = take_batch();
        os_unlock(&lock);
        p->free_count = BATCH;
    }
    if (UNLIKELY(p->numbers_left == 0)) {
        p->next_number = take_numbers(NUMBERS_AT_ONCE);
        p->numbers_left = NUMBERS_AT_ONCE;
    }
    G *g = p->free_goroutines;
    p->free_goroutines = g->next;
    p->free_count--;
    p->numbers_left--;
    return clear(g, p->next_number++);
}

G *goroutine_for_thread(void) {
    os_lock(&lock);
    G *g = free_singles ? free_singles : take_batch();
    free_singles = g->next;
    os_unlock(&lock);
    clear(g, take_numbers(1));
    g->fn = nullptr;
    g->parent = 0;
    g->fiber = race_fiber();
    return g;
}

void goroutine_recycle(P *p, G *g) {
    if (UNLIKELY(!p)) {
        os_lock(&lock);
        g->next = free_singles;
        free_singles = g;
        os_unlock(&lock);
        return;
    }
    if (UNLIKELY(p->free_count == 2 * BATCH)) {
        G *first = p->free_goroutines;
        G *last = first;
        for (int i = 1; i < BATCH; i++)
            last = last->next;
        p->free_goroutines = last->next;
        p->free_count -= BATCH;
        last->next = nullptr;
        os_lock(&lock);
        first->context = free_batches;
        free_batches = first;
        os_unlock(&lock);
    }
    g->next = p->free_goroutines;
    p->free_goroutines = g;
    p->free_count++;
}

// The race detector has to see new memory for each copy.
static void *copy_argument(G *g, const void *value, size_t size) {
    void *copy = g->copy;
    if (size > sizeof g->copy || DETECTS_RACES) {
        g->owns_argument = true;
        if (posix_memalign(&copy, size % 32 ? 16 : 64, size ? size : 1) != 0)
            fatal_resources("memory for another goroutine");
    }
    return memcpy(copy, value, size);
}

void sched_spawn(void (*fn)(void *), const void *argument, long copy_size, const void *site) {
    M *m = runtime_enter();
    G *g = take(m->p);
    g->fn = fn;
    g->argument = copy_size < 0 ? (void *)argument : copy_argument(g, argument, copy_size);
    g->created_at = site;
    g->parent = m->g->number;
    g->first_environment = float_environment();
    g->fiber = detector_new_fiber(g->number, site);
    if (UNLIKELY(live.thread_each))
        thread_pin(g);
    PUBLISH(g->alive, true);
    run_queue_push_next(m, g);
    procs_work_added();
    runtime_leave(m);
}

void goroutine_run(G *g) {
    g->fn(g->argument);
    goroutine_finish(g);
}

void goroutine_finish(G *g) {
    if (UNLIKELY(g->key_values))
        live.destroy_key_values(g);
    if (UNLIKELY(g->owns_argument))
        free(g->argument);
    if (UNLIKELY(g->locals))
        locals_free(g);
    race_release(&live); // for the exit handlers, if main has left by pthread_exit
    // The locks that it has left locked would belong to the thread's next goroutine.
    if (UNLIKELY(g->holds))
        thread_retire();
}
