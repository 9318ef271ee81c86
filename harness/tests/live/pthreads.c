// What the C library ties to a thread, used by goroutines that share threads.
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <threads.h>
#include <unistd.h>

#include "gotest.h"

constexpr int COPIES = 6;

static WaitGroup wg;

static void run_all(void (*fn)(const int *)) {
    wg_add(&wg, COPIES);
    for (int i = 1; i <= COPIES; i++)
        go_copy(fn, i);
    wg_wait(&wg);
}

// The sleep in the kernel makes Ps change threads, and so goroutines too.
static void wander(void) {
    time_sleep(MILLISECOND);
    usleep(1500);
    go_yield();
}

// ---- Locks ----

static struct {
    int (*lock)(void), (*unlock)(void);
} kind;
static atomic_int holders;

static void hold_across_a_wait(const int *) {
    for (int round = 0; round < 2; round++) {
        int result = 0;
        while ((result = kind.lock()) != 0) {
            expect(result != EDEADLK, "no lock seems to be held already");
            time_sleep(MILLISECOND);
        }
        expect_eq(++holders, 1, "goroutines that hold the lock");
        wander();
        holders--;
        expect_eq(kind.unlock(), 0, "the unlock's result");
    }
    wg_done(&wg);
}

static void check_excludes(int (*lock)(void), int (*unlock)(void)) {
    kind = (typeof(kind)){lock, unlock};
    run_all(hold_across_a_wait);
}

static const struct timespec FAR = {.tv_sec = INT32_MAX};
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t mutex;
static mtx_t mtx;

#define STEP(name, ...)                                                                            \
    static int name(void) {                                                                        \
        return __VA_ARGS__;                                                                        \
    }

STEP(write_lock, pthread_rwlock_wrlock(&rwlock))
STEP(write_try, pthread_rwlock_trywrlock(&rwlock))
STEP(write_timed, pthread_rwlock_timedwrlock(&rwlock, &FAR))
STEP(write_unlock, pthread_rwlock_unlock(&rwlock))
STEP(owned_lock, pthread_mutex_lock(&mutex))
STEP(owned_try, pthread_mutex_trylock(&mutex))
STEP(owned_timed, pthread_mutex_timedlock(&mutex, &FAR))
STEP(owned_unlock, pthread_mutex_unlock(&mutex))
STEP(twice_lock, owned_lock() + owned_lock() + owned_unlock())
STEP(c11_lock, mtx_lock(&mtx))
STEP(c11_try, mtx_trylock(&mtx))
STEP(c11_timed, mtx_timedlock(&mtx, &FAR))
STEP(c11_unlock, mtx_unlock(&mtx))
STEP(stream_lock, flockfile(stdout), 0)
STEP(stream_try, ftrylockfile(stdout))
STEP(stream_unlock, funlockfile(stdout), 0)

TEST(a_write_lock_excludes, "pass") {
    check_excludes(write_lock, write_unlock);
    check_excludes(write_try, write_unlock);
    check_excludes(write_timed, write_unlock);
}

static void read_or_write(const int *self) {
    bool writes = *self % 3 == 0;
    expect_eq(writes ? write_lock() : pthread_rwlock_rdlock(&rwlock), 0, "the lock's result");
    expect_le(atomic_fetch_add(&holders, writes ? 100 : 1), writes ? 0 : 99, "other holders");
    wander();
    holders -= writes ? 100 : 1;
    expect_eq(write_unlock(), 0, "the unlock's result");
    wg_done(&wg);
}

TEST(readers_and_writers_exclude_each_other, "pass") {
    run_all(read_or_write);
}

static void make_mutex(int type, int robustness) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    expect_eq(pthread_mutex_init(&mutex, &attributes), 0, "pthread_mutex_init");
}

TEST(a_recursive_mutex_excludes, "pass") {
    make_mutex(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
    check_excludes(twice_lock, owned_unlock);
    check_excludes(owned_try, owned_unlock);
    check_excludes(owned_timed, owned_unlock);
}

TEST(an_error_checking_mutex_excludes, "pass") {
    make_mutex(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED);
    check_excludes(owned_lock, owned_unlock);
}

TEST(a_recursive_mutex_of_c11_excludes, "pass") {
    mtx_init(&mtx, mtx_timed | mtx_recursive);
    check_excludes(c11_lock, c11_unlock);
    check_excludes(c11_try, c11_unlock);
    check_excludes(c11_timed, c11_unlock);
}

TEST(a_streams_lock_excludes, "pass") {
    check_excludes(stream_lock, stream_unlock);
    check_excludes(stream_try, stream_unlock);
}

static void end_holding(void *) {
    owned_lock();
    wg_done(&wg);
}

static void find_locked(const int *) {
    wander();
    expect_eq(owned_try(), EBUSY, "the result of a try");
    wg_done(&wg);
}

TEST(a_lock_that_is_left_locked_passes_to_nobody, "pass") {
    make_mutex(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
    wg_add(&wg, 1);
    go(end_holding, nullptr);
    wg_wait(&wg);
    run_all(find_locked);
}

static FILE *custom;
static atomic_long written;

static ssize_t write_slowly(void *, const char *, size_t size) {
    expect_eq(++holders, 1, "goroutines that are writing");
    wander();
    holders--;
    written += (long)size;
    return (ssize_t)size;
}

static void print(const int *) {
    fputc('x', custom);
    wg_done(&wg);
}

TEST(a_custom_stream_may_wait, "pass") {
    custom = fopencookie(nullptr, "w", (cookie_io_functions_t){.write = write_slowly});
    setvbuf(custom, nullptr, _IONBF, 0);
    run_all(print);
    expect_eq(fclose(custom), 0, "fclose");
    expect_eq(written, COPIES, "bytes written");
}

static atomic_int calls;

static void set_up(void) {
    wander();
    calls++;
}

static void need_set_up(const int *) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    expect_eq(calls, 1, "calls that have finished");
    wg_done(&wg);
}

TEST(once_may_wait, "pass") {
    run_all(need_set_up);
}

// ---- Identity and keys ----

static pthread_t (*volatile ask_identity)(void) = pthread_self; // or it is asked only once
static _Atomic pthread_t identities[COPIES + 1];
static WaitGroup all_there;

static void keep_identity(const int *self) {
    identities[*self] = ask_identity();
    wg_done(&all_there);
    wg_wait(&all_there);
    wander();
    for (int i = 1; i <= COPIES; i++)
        expect_eq(identities[i] == ask_identity(), i == *self, "whether it is goroutine %d", i);
    wg_done(&wg);
}

TEST(pthread_self_is_the_goroutines_own, "pass") {
    wg_add(&all_there, COPIES);
    run_all(keep_identity);
}

static pthread_key_t key;
static tss_t c11_key;
static char values[COPIES + 1];

static void destroy(void *value) {
    calls += (int)((char *)value - values);
    wg_done(&wg);
}

static void keep_values(const int *self) {
    expect(!pthread_getspecific(key) && !tss_get(c11_key), "a goroutine starts without values");
    pthread_setspecific(key, &values[*self]);
    tss_set(c11_key, &values[COPIES - *self]);
    wander();
    expect(pthread_getspecific(key) == &values[*self], "the key's value is kept");
    expect(tss_get(c11_key) == &values[COPIES - *self], "the C11 key's value is kept");
    if (*self % 2)
        pthread_exit(nullptr);
}

TEST(keys_have_a_value_for_each_goroutine, "pass") {
    pthread_key_create(&key, nullptr);
    pthread_setspecific(key, values);
    pthread_key_delete(key);
    pthread_key_create(&key, destroy);
    expect(!pthread_getspecific(key), "a new key has no value");
    tss_create(&c11_key, nullptr);
    run_all(keep_values);
    run_all(keep_values);
    expect_eq(calls, COPIES * (COPIES + 1), "the sum of the values that were destroyed");
}

// ---- Exit ----

static void leave_early(const int *self) {
    if (*self % 3 == 0)
        wander();
    wg_done(&wg);
    if (*self % 2)
        pthread_exit(nullptr);
    thrd_exit(0);
}

TEST(pthread_exit_ends_only_its_goroutine, "pass") {
    for (int round = 0; round < 10; round++)
        run_all(leave_early);
}

static void note(void *digit) {
    *(int *)digit *= 10;
}

static void check_noted(void *digit) {
    expect_eq(*(int *)digit, 10, "what the inner handlers did");
    wg_done(&wg);
}

static void leave_with_handlers(const int *self) {
    static int digits[COPIES + 1];
    digits[*self] = 1;
    pthread_cleanup_push(check_noted, &digits[*self]);
    pthread_cleanup_push(note, &digits[*self]);
    wander();
    pthread_cleanup_pop(false);
    pthread_cleanup_push(note, &digits[*self]);
    wander();
    pthread_exit(nullptr);
    pthread_cleanup_pop(false);
    pthread_cleanup_pop(false);
}

TEST(pthread_exit_runs_cleanup_handlers, "pass") {
    run_all(leave_with_handlers);
}

static void say_goodbye(void *) {
    wander();
    puts("goodbye");
}

static void just_wander(const int *) {
    wander();
    wg_done(&wg);
}

TEST(main_may_leave_from_any_thread, "pass: goodbye") {
    run_all(just_wander);
    go(say_goodbye, nullptr);
    pthread_exit(nullptr);
}
