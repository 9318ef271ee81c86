// Objects that are destroyed too early, used afterwards or initialised twice, and the right
// programs that look most like those.
#include <alloca.h>
#include <semaphore.h>
#include <threads.h>

#include "case.h"

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t cond;
    pthread_rwlock_t rwlock;
    pthread_spinlock_t spin;
    pthread_barrier_t barrier;
    sem_t sem;
    mtx_t mtx;
    cnd_t cnd;
} Objects;

static Objects the;

static Objects *init(Objects *o) {
    OK(pthread_mutex_init(&o->mutex, nullptr));
    OK(pthread_cond_init(&o->cond, nullptr));
    OK(pthread_rwlock_init(&o->rwlock, nullptr));
    OK(pthread_spin_init(&o->spin, PTHREAD_PROCESS_PRIVATE));
    OK(pthread_barrier_init(&o->barrier, nullptr, 1));
    OK(sem_init(&o->sem, 0, 0));
    assert(mtx_init(&o->mtx, mtx_plain) == thrd_success && cnd_init(&o->cnd) == thrd_success);
    return o;
}

static Objects *use(Objects *o) {
    OK(pthread_mutex_lock(&o->mutex) || pthread_mutex_unlock(&o->mutex));
    OK(pthread_cond_signal(&o->cond));
    OK(pthread_rwlock_rdlock(&o->rwlock) || pthread_rwlock_unlock(&o->rwlock));
    OK(pthread_spin_lock(&o->spin) || pthread_spin_unlock(&o->spin));
    pthread_barrier_wait(&o->barrier);
    OK(sem_post(&o->sem) || sem_wait(&o->sem));
    OK(mtx_lock(&o->mtx) || mtx_unlock(&o->mtx) || cnd_signal(&o->cnd));
    return o;
}

static Objects *destroy(Objects *o) {
    OK(pthread_mutex_destroy(&o->mutex));
    OK(pthread_cond_destroy(&o->cond));
    OK(pthread_rwlock_destroy(&o->rwlock));
    OK(pthread_spin_destroy(&o->spin));
    OK(pthread_barrier_destroy(&o->barrier));
    OK(sem_destroy(&o->sem));
    mtx_destroy(&o->mtx);
    cnd_destroy(&o->cnd);
    return o;
}

// ---- Destroyed while in use ----

CASE(destroy_locked_mutex, "panic: destroyed_while_locked | what=mutex") {
    pthread_mutex_lock(&init(&the)->mutex);
    destroy(&the);
}

CASE(destroy_locked_mtx, "panic: destroyed_while_locked | what=mutex") {
    mtx_lock(&init(&the)->mtx);
    destroy(&the);
}

CASE(destroy_read_locked, "panic: destroyed_while_locked | what=read-write lock") {
    pthread_rwlock_rdlock(&init(&the)->rwlock);
    destroy(&the);
}

CASE(destroy_write_locked, "panic: destroyed_while_locked | what=read-write lock") {
    pthread_rwlock_wrlock(&init(&the)->rwlock);
    destroy(&the);
}

CASE(destroy_locked_spin_lock, "panic: destroyed_while_locked | what=spin lock") {
    pthread_spin_lock(&init(&the)->spin);
    destroy(&the);
}

static void *wait_at_barrier(void *) {
    if (pthread_barrier_wait(&the.barrier) == PTHREAD_BARRIER_SERIAL_THREAD)
        OK(pthread_barrier_destroy(&the.barrier));
    return nullptr;
}

CASE(destroy_barrier_with_a_waiter, "panic: destroyed_under_waiter | what=barrier") {
    pthread_barrier_init(&the.barrier, nullptr, 2);
    start(wait_at_barrier, 0);
    sleep(10);
    pthread_barrier_destroy(&the.barrier);
}

CASE(the_first_to_leave_may_destroy_a_barrier, "pass") {
    OK(pthread_barrier_init(&the.barrier, nullptr, 3));
    run(wait_at_barrier, 3);
}

// ---- Used after being destroyed ----

CASE(destroyed_mutex, "memory: destroyed_object | type=pthread_mutex_t | MENTION_DESTROYED") {
    pthread_mutex_trylock(&destroy(init(&the))->mutex);
}

CASE(destroyed_condition, "memory: destroyed_object | type=pthread_cond_t") {
    pthread_cond_broadcast(&destroy(init(&the))->cond);
}

CASE(destroyed_rwlock, "memory: destroyed_object | type=pthread_rwlock_t") {
    pthread_rwlock_rdlock(&destroy(init(&the))->rwlock);
}

CASE(destroyed_spin_lock, "memory: destroyed_object | type=pthread_spinlock_t") {
    pthread_spin_lock(&destroy(init(&the))->spin);
}

CASE(destroyed_barrier, "memory: destroyed_object | type=pthread_barrier_t") {
    pthread_barrier_wait(&destroy(init(&the))->barrier);
}

CASE(destroyed_semaphore, "memory: destroyed_object | type=sem_t") {
    sem_post(&destroy(init(&the))->sem);
}

CASE(destroyed_mtx, "memory: destroyed_object") {
    mtx_lock(&destroy(init(&the))->mtx);
}

CASE(destroyed_twice, "memory: destroyed_object") {
    destroy(destroy(init(&the)));
}

CASE(destroyed_attributes, "memory: destroyed_object | type=pthread_mutexattr_t") {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_destroy(&attributes);
    pthread_mutex_init(&the.mutex, &attributes);
}

CASE(unset_attributes, "memory: unset_posix_object | function=pthread_attr_init") {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_create(&thread, &attributes, wait_at_barrier, nullptr);
}

// ---- Initialised twice ----

CASE(mutex_twice, "panic: initialised_twice | type=pthread_mutex_t | MENTION_INITIALISED") {
    pthread_mutex_init(&use(init(&the))->mutex, nullptr);
}

CASE(condition_twice, "panic: initialised_twice | type=pthread_cond_t") {
    pthread_cond_init(&init(&the)->cond, nullptr);
}

CASE(rwlock_twice, "panic: initialised_twice | type=pthread_rwlock_t") {
    pthread_rwlock_init(&init(&the)->rwlock, nullptr);
}

CASE(spin_lock_twice, "panic: initialised_twice | type=pthread_spinlock_t") {
    pthread_spin_init(&init(&the)->spin, PTHREAD_PROCESS_PRIVATE);
}

CASE(barrier_twice, "panic: initialised_twice | type=pthread_barrier_t") {
    pthread_barrier_init(&init(&the)->barrier, nullptr, 2);
}

CASE(semaphore_twice, "panic: initialised_twice | type=sem_t") {
    sem_init(&init(&the)->sem, 0, 1);
}

CASE(cnd_twice, "panic: initialised_twice") {
    cnd_init(&init(&the)->cnd);
}

CASE(init_of_a_held_static_mutex, "panic: initialised_in_use") {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_mutex_init(&mutex, nullptr);
}

CASE(init_after_a_static_initialiser, "pass") {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    OK(pthread_mutex_lock(&mutex) || pthread_mutex_unlock(&mutex));
    OK(pthread_mutex_init(&mutex, nullptr) || pthread_mutex_destroy(&mutex));
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    OK(pthread_mutex_lock(&mutex) || pthread_mutex_unlock(&mutex));
}

CASE(init_after_destroy_or_clearing, "pass") {
    use(init(destroy(use(init(&the)))));
    use(init(memset(&the, 0, sizeof the)));
    use(init(memset(&the, 1, sizeof the)));
}

static Objects by_value(void) {
    Objects made;
    init(&made);
    return made;
}

static void *use_new_locals(void *) {
    for (int length = 1; length <= 2; length++) {
        Objects local;
        Objects array[length];
        Objects returned = by_value();
        use(init(&local));
        use(init(array));
        use(init(alloca(sizeof local)));
        use(&returned);
    }
    return nullptr;
}

CASE(memory_is_reused_without_a_destroy, "pass") {
    for (int i = 0; i < 3; i++) {
        free(use(init(malloc(sizeof the))));
        use_new_locals(nullptr);
        run(use_new_locals, 1);
    }
}

CASE(a_copy_may_be_initialised, "pass") {
    Objects copy = *use(init(&the));
    use(init(&copy));
    free(use(init(realloc(init(malloc(sizeof the)), 1 << 20))));
}

// ---- Released by another thread ----

static void *release_rwlock(void *) {
    pthread_rwlock_unlock(&the.rwlock);
    return nullptr;
}

CASE(anothers_read_lock, "panic: rwlock_not_held") {
    pthread_rwlock_rdlock(&init(&the)->rwlock);
    run(release_rwlock, 1);
}

static void *read_twice(void *) {
    OK(pthread_rwlock_rdlock(&the.rwlock) || pthread_rwlock_rdlock(&the.rwlock));
    OK(pthread_rwlock_unlock(&the.rwlock) || pthread_rwlock_unlock(&the.rwlock));
    return nullptr;
}

CASE(each_reader_releases_its_own, "pass") {
    init(&the);
    run(read_twice, 3);
    destroy(&the);
}

static void *release_once_too_often(void *) {
    return release_rwlock(read_twice(nullptr));
}

CASE(one_read_unlock_too_many, "panic: rwlock_not_held") {
    pthread_rwlock_rdlock(&init(&the)->rwlock);
    run(release_once_too_often, 1);
}

static void *release_spin_lock(void *) {
    pthread_spin_unlock(&the.spin);
    return nullptr;
}

CASE(anothers_spin_lock, "panic: unlock_of_anothers | what=spin lock") {
    pthread_spin_lock(&init(&the)->spin);
    run(release_spin_lock, 1);
}
