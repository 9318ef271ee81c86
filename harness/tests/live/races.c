// What --race reports. Sleeping orders nothing, so it only makes each race happen the same way.
#include <stdatomic.h>
#include <string.h>

#include "gotest.h"

static int shared;
static WaitGroup wg;
static chan(int) c;

static void write_shared(void *) {
    shared++;
    wg_done(&wg);
}

TEST(two_writers,
     "race: WARNING: DATA RACE | by goroutine 2:\n  write_shared()\n | races.c:12\n | "
     "by goroutine 3:\n | in the variable shared. | created at:\n  test_two_writers() | Found ") {
    wg_add(&wg, 2);
    go(write_shared, nullptr);
    go(write_shared, nullptr);
    wg_wait(&wg);
}

static void clear_shared(void *size) {
    memset(&shared, 0, (size_t)size);
    wg_done(&wg);
}

TEST(a_library_function_is_named, "race: :\n  memset()\n  clear_shared()\n") {
    wg_add(&wg, 2);
    go(clear_shared, (void *)sizeof shared);
    go(write_shared, nullptr);
    wg_wait(&wg);
}

static atomic_int adds;

static void add_late(WaitGroup *own) {
    wg_add(own, 1);
    atomic_fetch_add_explicit(&adds, 1, memory_order_relaxed);
    time_sleep(5 * MILLISECOND);
    wg_done(own);
}

// One round in which the wait blocks is enough.
TEST(an_add_from_zero_races_with_a_wait, "race: DATA RACE | :\n  add_late()") {
    static WaitGroup groups[20];
    for (int round = 0; round < 20; round++) {
        go(add_late, &groups[round]);
        while (atomic_load_explicit(&adds, memory_order_relaxed) == round)
            time_sleep(MICROSECOND);
        wg_wait(&groups[round]);
    }
}

TEST(an_exit_orders_nothing, "race: DATA RACE") {
    wg_add(&wg, 2);
    go(write_shared, nullptr);
    time_sleep(5 * MILLISECOND);
    go(write_shared, nullptr);
    wg_wait(&wg);
}

static void write_in_a_slot(void *) {
    chan_send(c, 1);
    shared++;
    chan_recv(c, nullptr);
    wg_done(&wg);
}

static void share_slots(int slots) {
    c = chan_make(int, slots);
    wg_add(&wg, 2);
    go(write_in_a_slot, nullptr);
    go(write_in_a_slot, nullptr);
    wg_wait(&wg);
}

TEST(capacity_one_is_a_lock, "pass") {
    share_slots(1);
}

TEST(capacity_two_is_not, "race: DATA RACE") {
    share_slots(2);
}

static void receive_into_shared(void *) {
    chan_recv(c, &shared);
    wg_done(&wg);
}

TEST(a_receive_is_a_write, "race: DATA RACE | receive_into_shared") {
    c = chan_make(int, 1);
    chan_send(c, 1);
    wg_add(&wg, 2);
    go(receive_into_shared, nullptr);
    go(write_shared, nullptr);
    wg_wait(&wg);
}
