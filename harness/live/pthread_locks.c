// The C library's locks that know their owner by its thread: a write lock, a mutex that is
// recursive, error-checking, robust or priority-aware, a stream's lock, and pthread_once.
//
// Such a lock would let in the next goroutine on the same thread, and refuse an unlock from
// another. So a goroutine is pinned to its thread for as long as it holds one. Plain mutexes and
// read locks have no owner, and cost nothing.
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

#include "live/live.h"
#include "live/wrap.h"

// The bits of glibc's `kind` for the type, robustness and protocol.
constexpr int MUTEX_KIND_BITS = 127;

static bool has_owner(const void *mutex) {
    int kind = PEEK(((const pthread_mutex_t *)mutex)->__data.__kind) & MUTEX_KIND_BITS;
    return kind != PTHREAD_MUTEX_NORMAL && kind != PTHREAD_MUTEX_ADAPTIVE_NP;
}

// All these calls return 0 for success. A robust mutex is also taken if its owner has died.
static int after_lock(bool owned, int result) {
    if (owned && (result == 0 || result == EOWNERDEAD))
        thread_hold();
    return result;
}

static int after_unlock(bool owned, int result) {
    if (owned && result == 0)
        thread_let_go();
    return result;
}

// ---- Mutexes. An unlocked one may be freed at once, so its kind is read first. ----

WRAP(int, pthread_mutex_lock, pthread_mutex_t *mutex) {
    return after_lock(has_owner(mutex), REAL(pthread_mutex_lock)(mutex));
}

WRAP(int, pthread_mutex_trylock, pthread_mutex_t *mutex) {
    return after_lock(has_owner(mutex), REAL(pthread_mutex_trylock)(mutex));
}

WRAP(int, pthread_mutex_timedlock, pthread_mutex_t *mutex, const struct timespec *until) {
    return after_lock(has_owner(mutex), REAL(pthread_mutex_timedlock)(mutex, until));
}

WRAP(int, pthread_mutex_unlock, pthread_mutex_t *mutex) {
    bool owned = has_owner(mutex);
    return after_unlock(owned, REAL(pthread_mutex_unlock)(mutex));
}

WRAP(int, mtx_lock, mtx_t *mutex) {
    return after_lock(has_owner(mutex), REAL(mtx_lock)(mutex));
}

WRAP(int, mtx_trylock, mtx_t *mutex) {
    return after_lock(has_owner(mutex), REAL(mtx_trylock)(mutex));
}

WRAP(int, mtx_timedlock, mtx_t *mutex, const struct timespec *until) {
    return after_lock(has_owner(mutex), REAL(mtx_timedlock)(mutex, until));
}

WRAP(int, mtx_unlock, mtx_t *mutex) {
    bool owned = has_owner(mutex);
    return after_unlock(owned, REAL(mtx_unlock)(mutex));
}

// ---- Write locks ----

WRAP(int, pthread_rwlock_wrlock, pthread_rwlock_t *lock) {
    return after_lock(true, REAL(pthread_rwlock_wrlock)(lock));
}

WRAP(int, pthread_rwlock_trywrlock, pthread_rwlock_t *lock) {
    return after_lock(true, REAL(pthread_rwlock_trywrlock)(lock));
}

WRAP(int, pthread_rwlock_timedwrlock, pthread_rwlock_t *lock, const struct timespec *until) {
    return after_lock(true, REAL(pthread_rwlock_timedwrlock)(lock, until));
}

WRAP(int, pthread_rwlock_unlock, pthread_rwlock_t *lock) {
    bool is_writer = PEEK(lock->__data.__cur_writer) == this_m()->tid;
    return after_unlock(is_writer, REAL(pthread_rwlock_unlock)(lock));
}

#if __GLIBC_PREREQ(2, 30)

WRAP(int, pthread_mutex_clocklock, pthread_mutex_t *mutex, clockid_t clock,
     const struct timespec *until) {
    return after_lock(has_owner(mutex), REAL(pthread_mutex_clocklock)(mutex, clock, until));
}

WRAP(int, pthread_rwlock_clockwrlock, pthread_rwlock_t *lock, clockid_t clock,
     const struct timespec *until) {
    return after_lock(true, REAL(pthread_rwlock_clockwrlock)(lock, clock, until));
}

#endif

// ---- Once ----

WRAP(int, pthread_once, pthread_once_t *once, void (*fn)(void)) {
    thread_hold();
    int result = REAL(pthread_once)(once, fn);
    thread_let_go();
    return result;
}

WRAP(void, call_once, once_flag *once, void (*fn)(void)) {
    thread_hold();
    REAL(call_once)(once, fn);
    thread_let_go();
}

// ---- Streams ----

WRAP(void, flockfile, FILE *stream) {
    REAL(flockfile)(stream);
    thread_hold();
}

WRAP(int, ftrylockfile, FILE *stream) {
    return after_lock(true, REAL(ftrylockfile)(stream));
}

WRAP(void, funlockfile, FILE *stream) {
    REAL(funlockfile)(stream);
    thread_let_go();
}

// The library calls a custom stream's functions with its lock held, and they may use go.h.
typedef struct {
    void *cookie;
    cookie_io_functions_t functions;
} Custom;

#define CALL_HOLDING(custom, function, ...)                                                        \
    ({                                                                                             \
        const Custom *own = custom;                                                                \
        thread_hold();                                                                             \
        auto result = own->functions.function(own->cookie __VA_OPT__(, ) __VA_ARGS__);             \
        thread_let_go();                                                                           \
        result;                                                                                    \
    })

static ssize_t read_custom(void *custom, char *into, size_t size) {
    return CALL_HOLDING(custom, read, into, size);
}

static ssize_t write_custom(void *custom, const char *bytes, size_t size) {
    return CALL_HOLDING(custom, write, bytes, size);
}

static int seek_custom(void *custom, off64_t *offset, int whence) {
    return CALL_HOLDING(custom, seek, offset, whence);
}

static int close_custom(void *custom) {
    int status = ((Custom *)custom)->functions.close ? CALL_HOLDING(custom, close) : 0;
    free(custom);
    return status;
}

WRAP(FILE *, fopencookie, void *cookie, const char *mode, cookie_io_functions_t functions) {
    Custom *custom = malloc(sizeof *custom);
    if (!custom)
        return nullptr;
    *custom = (Custom){cookie, functions};
    cookie_io_functions_t holding = {.read = functions.read ? read_custom : nullptr,
                                     .write = functions.write ? write_custom : nullptr,
                                     .seek = functions.seek ? seek_custom : nullptr,
                                     .close = close_custom};
    FILE *stream = REAL(fopencookie)(custom, mode, holding);
    if (!stream)
        free(custom);
    return stream;
}
