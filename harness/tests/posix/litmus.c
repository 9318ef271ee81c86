// The classic litmus tests both ways: what the memory orders allow is found, and nothing else is.
#include "case.h"

#define RELAXED memory_order_relaxed
#define RELEASE memory_order_release
#define ACQUIRE memory_order_acquire
#define SEQ_CST memory_order_seq_cst

static atomic_int x, y;
static int r[4], data;
static memory_order writing, reading, first_fence, second_fence;

static void put(atomic_int *cell, int value) {
    atomic_store_explicit(cell, value, writing);
}

static int get(atomic_int *cell) {
    return atomic_load_explicit(cell, reading);
}

#define WITH(body, threads, ...)                                                                   \
    do {                                                                                           \
        memory_order orders[4] = {__VA_ARGS__};                                                    \
        writing = orders[0], reading = orders[1];                                                  \
        first_fence = orders[2], second_fence = orders[3];                                         \
        run(body, threads);                                                                        \
    } while (0)

static void *store_buffering(void *second) {
    put(second ? &y : &x, 1);
    atomic_thread_fence(first_fence);
    r[!!second] = get(second ? &x : &y);
    return nullptr;
}

CASE(stores_are_buffered, "wrong: r[0] || r[1]") {
    WITH(store_buffering, 2, RELEASE, ACQUIRE, memory_order_acq_rel);
    assert(r[0] || r[1]);
}

CASE(sequential_stores_are_not, "pass") {
    WITH(store_buffering, 2, SEQ_CST, SEQ_CST);
    assert(r[0] || r[1]);
}

CASE(nor_are_stores_before_a_full_fence, "pass") {
    WITH(store_buffering, 2, RELAXED, RELAXED, SEQ_CST);
    assert(r[0] || r[1]);
}

static void *message_passing(void *reader) {
    if (reader) {
        r[0] = get(&y);
        atomic_thread_fence(second_fence);
        r[1] = atomic_load_explicit(&x, RELAXED);
    } else {
        atomic_store_explicit(&x, 1, RELAXED);
        atomic_thread_fence(first_fence);
        put(&y, 1);
    }
    return nullptr;
}

CASE(a_message_is_stale_with_no_release, "wrong: r[0] <= r[1]") {
    WITH(message_passing, 2, RELAXED, ACQUIRE);
    assert(r[0] <= r[1]);
}

CASE(a_message_is_stale_with_no_acquire, "wrong: r[0] <= r[1]") {
    WITH(message_passing, 2, RELEASE, RELAXED, RELEASE);
    assert(r[0] <= r[1]);
}

CASE(a_message_arrives_with_both, "pass") {
    WITH(message_passing, 2, RELEASE, ACQUIRE);
    assert(r[0] <= r[1]);
}

CASE(a_message_arrives_with_fences, "pass") {
    WITH(message_passing, 2, RELAXED, RELAXED, RELEASE, ACQUIRE);
    assert(r[0] <= r[1]);
}

static void *independent_reads(void *argument) {
    intptr_t self = (intptr_t)argument;
    if (self < 2) {
        put(self ? &y : &x, 1);
        return nullptr;
    }
    int first = get(self == 2 ? &x : &y);
    atomic_thread_fence(first_fence);
    r[self] = first > get(self == 2 ? &y : &x);
    return nullptr;
}

CASE(readers_may_disagree_on_the_order, "wrong: !(r[2] && r[3])") {
    WITH(independent_reads, 4, RELEASE, ACQUIRE);
    assert(!(r[2] && r[3]));
}

CASE(sequential_readers_agree, "pass") {
    WITH(independent_reads, 4, SEQ_CST, SEQ_CST);
    assert(!(r[2] && r[3]));
}

CASE(fenced_readers_agree, "pass") {
    WITH(independent_reads, 4, RELAXED, RELAXED, SEQ_CST);
    assert(!(r[2] && r[3]));
}

static void *two_and_two_writes(void *second) {
    put(second ? &y : &x, 1);
    put(second ? &x : &y, 2);
    return nullptr;
}

CASE(both_first_stores_may_last, "wrong: x + y > 2") {
    WITH(two_and_two_writes, 2, RELEASE);
    assert(x + y > 2);
}

CASE(sequential_ones_may_not, "pass") {
    WITH(two_and_two_writes, 2, SEQ_CST);
    assert(x + y > 2);
}

static void *coherence(void *reader) {
    for (int i = 0; i < 2; i++) {
        if (reader)
            r[i] = get(&x);
        else
            put(&x, i + 1);
    }
    return nullptr;
}

CASE(one_variable_never_goes_back, "pass") {
    WITH(coherence, 2, RELAXED, RELAXED);
    assert(r[0] <= r[1] && x == 2);
}

static void *load_buffering(void *second) {
    r[!!second] = get(second ? &x : &y);
    put(second ? &y : &x, 1);
    return nullptr;
}

SIMULATED(no_value_comes_from_the_future, "pass") {
    WITH(load_buffering, 2, RELAXED, RELAXED);
    assert(!(r[0] && r[1]));
}

static void *release_sequence(void *argument) {
    if ((intptr_t)argument == 0) {
        atomic_store_explicit(&x, 1, RELAXED);
        atomic_store_explicit(&y, 1, RELEASE);
    } else if ((intptr_t)argument == 2) {
        r[0] = atomic_load_explicit(&y, ACQUIRE) == 2 && !atomic_load_explicit(&x, RELAXED);
    } else if (data) {
        atomic_fetch_add_explicit(&y, 1, RELAXED);
    } else {
        atomic_store_explicit(&y, atomic_load_explicit(&y, RELAXED) + 1, RELAXED);
    }
    return nullptr;
}

CASE(an_update_continues_a_release_sequence, "pass") {
    data = 1;
    run(release_sequence, 3);
    assert(!r[0]);
}

CASE(anothers_store_does_not, "wrong: !r[0]") {
    run(release_sequence, 3);
    assert(!r[0]);
}

static void *count_under_a_lock(void *) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    put(&x, get(&x) + 1);
    pthread_mutex_unlock(&mutex);
    return nullptr;
}

CASE(locks_and_joins_order_relaxed_accesses, "pass") {
    WITH(count_under_a_lock, 3, RELAXED, RELAXED);
    assert(get(&x) == 3);
}

static void *publish_twice(void *argument) {
    if ((intptr_t)argument == 0) {
        data = 1;
        put(&x, 1);
    } else if ((intptr_t)argument == 1) {
        put(&x, 2);
    } else if (get(&x) == 1) {
        assert(data == 1);
    }
    return nullptr;
}

CASE(a_stale_acquire_still_orders, "pass") {
    WITH(publish_twice, 3, RELEASE, ACQUIRE);
}

CASE(a_weak_exchange_may_fail, "wrong: atomic_compare_exchange_weak") {
    assert(atomic_compare_exchange_weak(&x, &(int){0}, 1));
}

CASE(so_may_the_weak_builtin, "wrong: __atomic_compare_exchange_n") {
    assert(__atomic_compare_exchange_n(&data, &(int){0}, 1, true, SEQ_CST, SEQ_CST));
}

CASE(a_failure_changes_nothing_and_a_strong_one_holds, "pass") {
    int expected = 0;
    bool swapped = atomic_compare_exchange_weak(&x, &expected, 1);
    assert(x == swapped && expected == 0);
    assert(atomic_compare_exchange_strong(&y, &expected, 1));
    assert(__atomic_compare_exchange(&data, &expected, &(int){1}, false, SEQ_CST, SEQ_CST));
}
