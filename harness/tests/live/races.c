// What --race reports. Sleeping orders nothing, so it only makes each race happen the same way.
#include "gotest.h"

static int shared;
static WaitGroup wg;
static chan(int) c;

static void write_shared(void *unused) {
    shared++;
    wg_done(&wg);
}

TEST(two_writers, "race: data race | write_shared | 'goroutine 2' | 'goroutine 3'") {
    wg_add(&wg, 2);
    go(write_shared, NULL);
    go(write_shared, NULL);
    wg_wait(&wg);
}

TEST(an_exit_orders_nothing, "race: data race") {
    wg_add(&wg, 2);
    go(write_shared, NULL);
    time_sleep(5 * MILLISECOND);
    go(write_shared, NULL);
    wg_wait(&wg);
}

static void write_in_a_slot(void *unused) {
    chan_send(c, 1);
    shared++;
    chan_recv(c, NULL);
    wg_done(&wg);
}

static void share_slots(int slots) {
    c = chan_make(int, slots);
    wg_add(&wg, 2);
    go(write_in_a_slot, NULL);
    go(write_in_a_slot, NULL);
    wg_wait(&wg);
}

TEST(capacity_one_is_a_lock, "pass") {
    share_slots(1);
}

TEST(capacity_two_is_not, "race: data race") {
    share_slots(2);
}

static void receive_into_shared(void *unused) {
    chan_recv(c, &shared);
    wg_done(&wg);
}

TEST(a_receive_is_a_write, "race: data race | receive_into_shared") {
    c = chan_make(int, 1);
    chan_send(c, 1);
    wg_add(&wg, 2);
    go(receive_into_shared, NULL);
    go(write_shared, NULL);
    wg_wait(&wg);
}
