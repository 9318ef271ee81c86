// Threads, and what each has for itself.
#include <threads.h>

#include "case.h"

static int shared;
static pthread_t main_thread;

static void *add_one(void *result) {
    shared++;
    return result;
}

CASE(create_and_join_order_and_carry_values, "pass") {
    shared = 1;
    assert(join(start(add_one, 42)) == 42);
    assert(shared == 2);
}

CASE(unordered_threads_race, "race: data_race") {
    run(add_one, 2);
}

static void leave(void) {
    pthread_exit((void *)7);
}

static void *exit_from_a_call(void *) {
    assert(!pthread_equal(pthread_self(), main_thread));
    assert(pthread_join(pthread_self(), nullptr) == EDEADLK);
    leave();
    abort();
}

CASE(exit_and_self, "pass") {
    main_thread = pthread_self();
    assert(pthread_equal(pthread_self(), main_thread));
    assert(run(exit_from_a_call, 2) == 14);
}

static void *sleep_for_ever(void *) {
    for (;;)
        sleep(1);
}

CASE(threads_end_with_main, "pass") {
    pthread_attr_t attributes;
    pthread_t thread;
    OK(pthread_attr_init(&attributes));
    OK(pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED));
    OK(pthread_attr_setstacksize(&attributes, 1 << 20));
    OK(pthread_create(&thread, &attributes, sleep_for_ever, nullptr));
    OK(pthread_attr_destroy(&attributes));
    assert(pthread_join(thread, nullptr) == EINVAL);
    thread = start(sleep_for_ever, 0);
    OK(pthread_detach(thread));
    assert(pthread_detach(thread) == EINVAL);
    start(sleep_for_ever, 0);
}

static void *fail_at_once(void *) {
    assert(!"reached");
    return nullptr;
}

CASE(a_thread_may_run_just_before_the_end, "wrong: reached") {
    start(fail_at_once, 0);
}

static void *join_main(void *) {
    assert(join(main_thread) == 7);
    puts("after main");
    return nullptr;
}

static void say_goodbye(void) {
    printf("goodbye %d\n", shared);
}

CASE(main_may_exit_first, "pass: after main\ngoodbye 1\n") {
    main_thread = pthread_self();
    atexit(say_goodbye);
    OK(pthread_detach(start(join_main, 0)));
    OK(pthread_detach(start(add_one, 0)));
    leave();
}

CASE(join_twice, "panic: joined_twice") {
    pthread_t thread = start(add_one, 0);
    join(thread);
    join(thread);
}

CASE(join_of_nothing, "memory: unknown_thread") {
    join(0);
}

CASE(joins_in_a_circle, "deadlock: [join]") {
    main_thread = pthread_self();
    join(start(join_main, 0));
}

static void *use_a_large_frame(void *) {
    volatile char frame[4 << 20];
    frame[0] = 1;
    return (void *)(intptr_t)frame[0];
}

CASE(a_thread_has_a_native_stack, "pass") {
    assert(run(use_a_large_frame, 1) == 1);
}

static thread_local int own = 5;
static __thread alignas(64) char own_zeros[100];

static void *use_own(void *index) {
    static thread_local int calls;
    assert(own == 5 && calls++ == 0 && own_zeros[99]++ == 0 && (uintptr_t)own_zeros % 64 == 0);
    own = (int)(intptr_t)index;
    sched_yield();
    return (void *)(intptr_t)own;
}

CASE(thread_local_variables, "pass") {
    own++;
    assert(run(use_own, 3) == 0 + 1 + 2);
    assert(own == 6);
}

static void *use_errno(void *index) {
    errno = 0;
    sched_yield();
    if (index)
        strtol("99999999999999999999", nullptr, 10);
    else
        close(-1);
    sched_yield();
    assert(errno == (index ? ERANGE : EBADF));
    return nullptr;
}

CASE(errno_is_each_threads_own, "pass") {
    run(use_errno, 3);
}

static pthread_key_t key;
static atomic_int destroyed;

static void destroy_twice(void *value) {
    assert(pthread_getspecific(key) == nullptr);
    destroyed++;
    if (value != &shared)
        OK(pthread_setspecific(key, &shared));
}

static void *use_key(void *value) {
    assert(pthread_getspecific(key) == nullptr);
    OK(pthread_setspecific(key, value));
    sched_yield();
    assert(pthread_getspecific(key) == value);
    if (value == (void *)2)
        leave();
    return nullptr;
}

CASE(keys_and_their_destructors, "pass") {
    OK(pthread_key_create(&key, destroy_twice));
    run(use_key, 3);
    assert(destroyed == 4); // a nullptr value is not destroyed
    OK(pthread_key_delete(key));
    assert(pthread_setspecific(key, &key) == EINVAL);
}

CASE(a_deleted_key_makes_room, "pass") {
    for (int i = 0; i < 1100; i++) {
        OK(pthread_key_create(&key, nullptr));
        assert(pthread_getspecific(key) == nullptr);
        OK(pthread_setspecific(key, &key));
        OK(pthread_key_delete(key));
    }
}

static void initialise(void) {
    sched_yield();
    shared++;
}

static void *use_once(void *) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    OK(pthread_once(&once, initialise));
    return (void *)(intptr_t)shared;
}

CASE(once, "pass") {
    assert(run(use_once, 3) == 3);
}

static mtx_t mtx;
static cnd_t cnd;
static tss_t tss;
static int turn;

static void count_destruction(void *) {
    destroyed++;
}

static int take_turn(void *index) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, initialise);
    assert(tss_set(tss, &turn) == thrd_success && tss_get(tss) == &turn);
    assert(mtx_lock(&mtx) == thrd_success);
    while (turn != (intptr_t)index) {
        int result = cnd_wait(&cnd, &mtx);
        assert(result == thrd_success);
    }
    turn++;
    assert((index ? cnd_signal : cnd_broadcast)(&cnd) == thrd_success);
    assert(mtx_unlock(&mtx) == thrd_success);
    thrd_yield();
    if (index)
        thrd_exit(-2);
    return -1;
}

CASE(c11_threads, "pass") {
    thrd_t threads[2];
    assert(mtx_init(&mtx, mtx_plain) == thrd_success && cnd_init(&cnd) == thrd_success);
    assert(tss_create(&tss, count_destruction) == thrd_success);
    for (intptr_t i = 0; i < 2; i++)
        assert(thrd_create(&threads[i], take_turn, (void *)i) == thrd_success);
    assert(!thrd_equal(threads[0], thrd_current()));
    for (int i = 0, result; i < 2; i++)
        assert(thrd_join(threads[i], &result) == thrd_success && result == -1 - i);
    assert(shared == 1 && turn == 2 && destroyed == 2);
    tss_delete(tss);
    cnd_destroy(&cnd);
    mtx_destroy(&mtx);
}

static int find_it_held(void *) {
    struct timespec soon = in_ms(CLOCK_REALTIME, 2);
    return mtx_trylock(&mtx) == thrd_busy && mtx_timedlock(&mtx, &soon) == thrd_timedout;
}

CASE(c11_tries_and_timeouts, "pass") {
    mtx_init(&mtx, mtx_timed | mtx_recursive);
    cnd_init(&cnd);
    assert(mtx_lock(&mtx) == thrd_success && mtx_trylock(&mtx) == thrd_success);
    assert(mtx_unlock(&mtx) == thrd_success);
    thrd_t thread;
    int held = 0;
    thrd_create(&thread, find_it_held, nullptr);
    thrd_join(thread, &held);
    assert(held);
    struct timespec soon = in_ms(CLOCK_REALTIME, 2);
    while (cnd_timedwait(&cnd, &mtx, &soon) != thrd_timedout) {
    }
    assert(thrd_sleep(&(struct timespec){.tv_nsec = 1000}, nullptr) == 0);
    assert(thrd_sleep(&(struct timespec){.tv_nsec = -1}, nullptr) < -1); // -1 is for a signal
    thrd_create(&thread, find_it_held, nullptr);
    assert(thrd_detach(thread) == thrd_success);
}
