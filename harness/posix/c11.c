// <threads.h>. In glibc its types have the layouts of the pthread ones.
#include <errno.h>
#include <threads.h>

#include "posix/posix.h"

static int status_of(int error) {
    switch (error) {
    case 0:
        return thrd_success;
    case EBUSY:
        return thrd_busy;
    case ETIMEDOUT:
        return thrd_timedout;
    default:
        return thrd_error;
    }
}

EXPORT int WRAP(thrd_create)(thrd_t *id, thrd_start_t fn, void *argument) {
    // On both processors an int is returned in the low half of a pointer's register.
    return status_of(thread_create(id, false, 0, (void *(*)(void *))(void *)fn, argument, CALLER));
}

EXPORT int WRAP(thrd_join)(thrd_t id, int *result) {
    void *value = nullptr;
    int error = thread_join(id, &value, CALLER);
    if (!error && result)
        *result = (int)(intptr_t)value;
    return status_of(error);
}

EXPORT int WRAP(thrd_detach)(thrd_t id) {
    return status_of(thread_detach(id, CALLER));
}

EXPORT void WRAP(thrd_exit)(int result) {
    thread_exit((void *)(intptr_t)result);
}

EXPORT thrd_t WRAP(thrd_current)(void) {
    return thread_self();
}

EXPORT int WRAP(thrd_equal)(thrd_t a, thrd_t b) {
    return a == b;
}

EXPORT void WRAP(thrd_yield)(void) {
    sched_point(OP_YIELD, nullptr);
}

EXPORT int WRAP(mtx_init)(pthread_mutex_t *mutex, int type) {
    lock_init(mutex, type & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_NORMAL, CALLER);
    return thrd_success;
}

EXPORT void WRAP(mtx_destroy)(pthread_mutex_t *mutex) {
    lock_destroy(mutex, CALLER);
}

EXPORT int WRAP(mtx_lock)(pthread_mutex_t *mutex) {
    return status_of(lock_acquire(mutex, NEVER, CALLER));
}

EXPORT int WRAP(mtx_trylock)(pthread_mutex_t *mutex) {
    return status_of(lock_acquire(mutex, DO_NOT_WAIT, CALLER));
}

EXPORT int WRAP(mtx_timedlock)(pthread_mutex_t *mutex, const struct timespec *time) {
    int64_t deadline = 0;
    return posix_deadline(CLOCK_REALTIME, time, &deadline)
               ? status_of(lock_acquire(mutex, deadline, CALLER))
               : thrd_error;
}

EXPORT int WRAP(mtx_unlock)(pthread_mutex_t *mutex) {
    return status_of(lock_release(mutex, CALLER));
}

EXPORT int WRAP(cnd_init)(pthread_cond_t *cond) {
    condition_init(cond, CLOCK_REALTIME, CALLER);
    return thrd_success;
}

EXPORT void WRAP(cnd_destroy)(pthread_cond_t *cond) {
    condition_destroy(cond, CALLER);
}

EXPORT int WRAP(cnd_wait)(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    return status_of(condition_wait(cond, mutex, NEVER, CALLER));
}

EXPORT int WRAP(cnd_timedwait)(pthread_cond_t *cond, pthread_mutex_t *mutex,
                               const struct timespec *time) {
    int64_t deadline = 0;
    return posix_deadline(CLOCK_REALTIME, time, &deadline)
               ? status_of(condition_wait(cond, mutex, deadline, CALLER))
               : thrd_error;
}

EXPORT int WRAP(cnd_signal)(pthread_cond_t *cond) {
    return status_of(condition_wake(cond, false, CALLER));
}

EXPORT int WRAP(cnd_broadcast)(pthread_cond_t *cond) {
    return status_of(condition_wake(cond, true, CALLER));
}

EXPORT void WRAP(call_once)(pthread_once_t *once, void (*fn)(void)) {
    once_call(once, fn, CALLER);
}

EXPORT int WRAP(tss_create)(tss_t *key, tss_dtor_t destructor) {
    return status_of(key_create(key, destructor));
}

EXPORT void WRAP(tss_delete)(tss_t key) {
    key_delete(key);
}

EXPORT void *WRAP(tss_get)(tss_t key) {
    return key_get(key);
}

EXPORT int WRAP(tss_set)(tss_t key, void *value) {
    return status_of(key_set(key, value));
}
