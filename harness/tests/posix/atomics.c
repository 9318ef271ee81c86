// <stdatomic.h>, the __atomic and __sync builtins, and fences.
#include "case.h"

static atomic_int flag;
static int data;

#define CHECK_WIDTH(T)                                                                             \
    do {                                                                                           \
        static _Atomic(T) cell;                                                                    \
        T expected = 1;                                                                            \
        atomic_store(&cell, (T) - 1);                                                              \
        assert(atomic_fetch_add(&cell, 13) == (T) - 1 && atomic_fetch_sub(&cell, 2) == 12);        \
        assert(atomic_fetch_or(&cell, 5) == 10 && atomic_fetch_and(&cell, 6) == 15);               \
        assert(atomic_fetch_xor(&cell, 3) == 6 && atomic_exchange(&cell, 9) == 5);                 \
        assert(!atomic_compare_exchange_strong(&cell, &expected, 2) && expected == 9);             \
        assert(atomic_compare_exchange_strong(&cell, &expected, 2) && ++cell == 3);                \
        T plain = 6;                                                                               \
        assert(__atomic_fetch_nand(&plain, 3, __ATOMIC_RELAXED) == 6 && plain == (T)~2);           \
        assert(__sync_add_and_fetch(&plain, 4) == 1 && __sync_fetch_and_or(&plain, 2) == 1);       \
        assert(__sync_val_compare_and_swap(&plain, 3, 4) == 3);                                    \
        assert(!__sync_bool_compare_and_swap(&plain, 3, 5));                                       \
        assert(__sync_lock_test_and_set(&plain, 1) == 4);                                          \
        __sync_lock_release(&plain);                                                               \
        assert(__atomic_load_n(&plain, __ATOMIC_ACQUIRE) == 0);                                    \
    } while (0)

CASE(every_operation_at_every_width, "pass") {
    CHECK_WIDTH(int8_t);
    CHECK_WIDTH(uint16_t);
    CHECK_WIDTH(int);
    CHECK_WIDTH(uint64_t);
    static int cells[3];
    _Atomic(int *) pointer = cells;
    assert(atomic_fetch_add(&pointer, 2) == cells && pointer == cells + 2);
    assert(atomic_is_lock_free(&pointer));
}

static _Atomic double total;

static void *add(void *) {
    flag++;
    total += 0.5;
    return nullptr;
}

CASE(updates_are_indivisible, "pass") {
    run(add, 3);
    assert(flag == 3 && total == 1.5);
}

static void *load_then_store(void *) {
    flag = flag + 1;
    return nullptr;
}

CASE(a_load_and_a_store_are_not, "wrong: flag == 2") {
    run(load_then_store, 2);
    assert(flag == 2);
}

static memory_order writer_fence, store_order, load_order, reader_fence;

static void *publish(void *) {
    data = 1;
    atomic_thread_fence(writer_fence);
    atomic_store_explicit(&flag, 1, store_order);
    return nullptr;
}

static void pass_message(memory_order before, memory_order store, memory_order load,
                         memory_order after) {
    writer_fence = before, store_order = store, load_order = load, reader_fence = after;
    data = 0;
    flag = 0;
    pthread_t writer = start(publish, 0);
    while (!atomic_load_explicit(&flag, load_order)) {
    }
    atomic_thread_fence(reader_fence);
    assert(data == 1);
    join(writer);
}

#define RELAXED memory_order_relaxed
#define RELEASE memory_order_release
#define ACQUIRE memory_order_acquire

CASE(release_and_acquire_order, "pass") {
    pass_message(RELAXED, RELEASE, ACQUIRE, RELAXED);
    pass_message(RELAXED, memory_order_seq_cst, memory_order_consume, RELAXED);
}

CASE(fences_order, "pass") {
    pass_message(RELEASE, RELAXED, RELAXED, ACQUIRE);
    pass_message(RELAXED, RELEASE, RELAXED, memory_order_seq_cst);
    pass_message(memory_order_acq_rel, RELAXED, ACQUIRE, RELAXED);
}

CASE(a_relaxed_store_does_not, "race: data_race") {
    pass_message(RELAXED, RELAXED, ACQUIRE, ACQUIRE);
}

CASE(a_relaxed_load_does_not, "race: data_race") {
    pass_message(RELEASE, RELEASE, RELAXED, RELAXED);
}

CASE(fences_the_wrong_way_round_do_not, "race: data_race") {
    pass_message(ACQUIRE, RELAXED, RELAXED, RELEASE);
}

static void *fence_too_early(void *) {
    atomic_thread_fence(RELEASE);
    data = 1;
    atomic_store_explicit(&flag, 1, RELAXED);
    return nullptr;
}

CASE(a_fence_before_the_data_does_not, "race: data_race") {
    start(fence_too_early, 0);
    while (!flag) {
    }
    assert(data == 1);
}

enum { WORKERS = 12 };
static atomic_int finished[WORKERS];
static int results[WORKERS];

static void *finish(void *index) {
    results[(intptr_t)index] = 1;
    atomic_store_explicit(&finished[(intptr_t)index], 1, RELEASE);
    return nullptr;
}

CASE(one_fence_covers_every_earlier_load, "pass") {
    for (int i = 0; i < WORKERS; i++)
        start(finish, i);
    for (int i = 0; i < WORKERS; i++)
        while (!atomic_load_explicit(&finished[i], RELAXED)) {
        }
    atomic_thread_fence(ACQUIRE);
    for (int i = 0; i < WORKERS; i++)
        assert(results[i] == 1);
}

typedef struct {
    atomic_int references;
    int uses[2];
} Counted;

static Counted *counted;

static void *use_and_drop(void *index) {
    counted->uses[(intptr_t)index]++;
    atomic_thread_fence(index ? RELEASE : RELAXED);
    if (atomic_fetch_sub_explicit(&counted->references, 1, index ? RELAXED : RELEASE) == 1) {
        atomic_thread_fence(ACQUIRE);
        free(counted);
    }
    return nullptr;
}

CASE(reference_counting, "pass") {
    counted = calloc(1, sizeof *counted);
    atomic_init(&counted->references, 2);
    run(use_and_drop, 2);
}

static void *mix(void *plainly) {
    if (plainly)
        data++;
    else
        __sync_fetch_and_add(&data, 1);
    return nullptr;
}

CASE(atomic_beside_plain, "race: data_race") {
    run(mix, 2);
}

static volatile int ready;

static void *set_volatile(void *) {
    ready = 1;
    return nullptr;
}

CASE(volatile_is_not_atomic, "race: data_race") {
    start(set_volatile, 0);
    while (!ready) {
    }
}
