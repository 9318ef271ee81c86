// What pthreads and C11 give each thread for itself: its identity, its keys' values, its cleanup
// handlers and its exit. A goroutine that shares threads with others gets its own, as in the
// simulator. Any other caller gets the C library's.
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#include "live/live.h"
#include "live/wrap.h"

// The calling goroutine, if it shares threads.
static G *sharer(void) {
    G *g = this_m()->g;
    return g && !g->owns_thread ? g : nullptr;
}

// ---- Identity. It must be a real thread's, so the goroutine keeps that thread to itself. ----

WRAP(pthread_t, pthread_self, void) {
    thread_keep();
    return REAL(pthread_self)();
}

WRAP(thrd_t, thrd_current, void) {
    return __wrap_pthread_self();
}

// ---- Keys ----

static struct {
    unsigned deletions; // a key's number is used again, and then starts without values
    void (*destructor)(void *);
} keys[PTHREAD_KEYS_MAX];

typedef struct KeyValue {
    pthread_key_t key;
    unsigned deletions;
    void *value;
    struct KeyValue *next;
} KeyValue;

static KeyValue *find_value(const G *g, pthread_key_t key) {
    KeyValue *found = g->key_values;
    while (found && (found->key != key || found->deletions != PEEK(keys[key].deletions)))
        found = found->next;
    return found;
}

// A destructor may set values, which are then destroyed in a later round.
static void destroy_values(G *g) {
    for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        for (KeyValue *one = g->key_values; one; one = one->next) {
            void *value = one->value;
            void (*destructor)(void *) = PEEK(keys[one->key].destructor);
            if (value && destructor && one->deletions == PEEK(keys[one->key].deletions)) {
                one->value = nullptr;
                destructor(value);
            }
        }
    }
    for (KeyValue *one; (one = g->key_values); free(one))
        g->key_values = one->next;
}

WRAP(int, pthread_key_create, pthread_key_t *key, void (*destructor)(void *)) {
    int result = REAL(pthread_key_create)(key, destructor);
    if (result == 0)
        POKE(keys[*key].destructor, destructor);
    return result;
}

WRAP(int, pthread_key_delete, pthread_key_t key) {
    if (key < PTHREAD_KEYS_MAX)
        __atomic_fetch_add(&keys[key].deletions, 1, __ATOMIC_RELAXED);
    return REAL(pthread_key_delete)(key);
}

WRAP(void *, pthread_getspecific, pthread_key_t key) {
    const G *g = sharer();
    if (!g)
        return REAL(pthread_getspecific)(key);
    const KeyValue *found = find_value(g, key);
    return found ? found->value : nullptr;
}

WRAP(int, pthread_setspecific, pthread_key_t key, const void *value) {
    G *g = sharer();
    if (!g)
        return REAL(pthread_setspecific)(key, value);
    if (key >= PTHREAD_KEYS_MAX)
        return EINVAL;
    KeyValue *found = find_value(g, key);
    if (!found) {
        found = malloc(sizeof *found);
        if (!found)
            return ENOMEM;
        *found = (KeyValue){key, PEEK(keys[key].deletions), nullptr, g->key_values};
        g->key_values = found;
        POKE(live.destroy_key_values, destroy_values);
    }
    found->value = (void *)value;
    return 0;
}

WRAP(int, tss_create, tss_t *key, tss_dtor_t destructor) {
    return __wrap_pthread_key_create(key, destructor) == 0 ? thrd_success : thrd_error;
}

WRAP(void, tss_delete, tss_t key) {
    __wrap_pthread_key_delete(key);
}

WRAP(void *, tss_get, tss_t key) {
    return __wrap_pthread_getspecific(key);
}

WRAP(int, tss_set, tss_t key, void *value) {
    return __wrap_pthread_setspecific(key, value) == 0 ? thrd_success : thrd_error;
}

// ---- Exit. pthread_cleanup_push is a macro that calls setjmp and registers the buffer. When it is
// jumped to, it calls the handler and then __pthread_unwind_next. ----

typedef __pthread_unwind_buf_t Cleanup;

// The buffer is a jmp_buf without the signal mask.
[[noreturn]] void REAL(longjmp)(void *buffer, int value);

static void push_cleanup(G *g, Cleanup *cleanup) {
    cleanup->__pad[0] = g->cleanups;
    g->cleanups = cleanup;
}

static void pop_cleanup(G *g, const Cleanup *cleanup) {
    g->cleanups = cleanup->__pad[0];
}

#define WRAP_CLEANUP(name, own)                                                                    \
    WRAP(void, name, Cleanup *cleanup) {                                                           \
        if (sharer())                                                                              \
            own(sharer(), cleanup);                                                                \
        else                                                                                       \
            REAL(name)(cleanup);                                                                   \
    }

WRAP_CLEANUP(__pthread_register_cancel, push_cleanup)
WRAP_CLEANUP(__pthread_register_cancel_defer, push_cleanup)
WRAP_CLEANUP(__pthread_unregister_cancel, pop_cleanup)
WRAP_CLEANUP(__pthread_unregister_cancel_restore, pop_cleanup)

WRAP(void, pthread_exit, void *result) {
    G *g = sharer();
    if (!g) {
        REAL(pthread_exit)(result);
        return;
    }
    Cleanup *cleanup = g->cleanups;
    if (cleanup) {
        pop_cleanup(g, cleanup);
        cleanup->__pad[1] = result;
        REAL(longjmp)(cleanup->__cancel_jmp_buf, 1);
    }
    goroutine_finish(g);
    // Another thread may be waiting to join main, so that ends with the first thread if it can.
    if (!g->fn && this_m()->tid == getpid())
        REAL(pthread_exit)(result);
    switch_for_ever();
}

WRAP(void, __pthread_unwind_next, Cleanup *done) {
    if (sharer())
        __wrap_pthread_exit(done->__pad[1]);
    REAL(__pthread_unwind_next)(done);
}

WRAP(void, thrd_exit, int result) {
    __wrap_pthread_exit((void *)(intptr_t)result);
}
