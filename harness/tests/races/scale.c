// The race detector among many goroutines, and after many schedules in one process.
#include <stdlib.h>
#include <unistd.h>

#include "gotest.h"

static Mutex mu;
static WaitGroup wg;
static int shared;

static void add_locked(void *) {
    mutex_lock(&mu);
    shared++;
    mutex_unlock(&mu);
    wg_done(&wg);
}

static void bystander(const bool *guilty) {
    int own = 0;
    time_sleep(SECOND);
    *(*guilty ? &shared : &own) += 1;
    wg_done(&wg);
}

static void crowd_with_two(int size, int first, int second) {
    wg_add(&wg, size);
    for (int i = 0; i < size; i++)
        go_copy(bystander, (bool)(i == first || i == second));
    wg_wait(&wg);
}

TEST(two_among_1200, "race: data_race", .schedules = 4) {
    crowd_with_two(1200, 3, 1100);
}

TEST(two_among_600_in_a_later_schedule, "race: data_race", .schedules = 40) {
    crowd_with_two(600, 3, choose(0, 7) == 5 ? 500 : 3);
}

TEST(one_among_1200, "pass", .schedules = 2) {
    crowd_with_two(1200, 3, 3);
}

static void come_and_go(int count) {
    for (int i = 0; i < count; i++) {
        wg_add(&wg, 1);
        go(add_locked, nullptr);
        if (i % 50 == 49)
            wg_wait(&wg);
    }
    wg_wait(&wg);
}

TEST(reused_stacks_do_not_race, "pass", .schedules = 1) {
    come_and_go(3000);
    expect_eq(shared, 3000, "every update");
}

TEST(a_race_on_reused_stacks, "race: data_race", .schedules = 2) {
    come_and_go(2200);
    crowd_with_two(10, 2, 7);
}

static void fill_and_send(chan(int *) out) {
    int local = 1;
    int *box = malloc(sizeof *box);
    *box = local;
    add_locked(nullptr);
    chan_send(out, box);
}

// The wide choice keeps the search from finishing early.
TEST(no_false_report, "pass", .schedules = 50000) {
    choose(0, 1 << 30);
    chan(int *) boxes = chan_make(int *, choose(0, 2));
    int count = choose(2, 3);
    wg_add(&wg, count);
    for (int i = 0; i < count; i++)
        go(fill_and_send, boxes);
    for (int *box; count > 0; count--) {
        chan_recv(boxes, &box);
        expect_eq(*box, 1, "what was put in the box");
        free(box);
    }
    shared++;
}

// optopt is the C library's, so it is not put back, and can count the schedules.
TEST(a_race_after_thousands_of_schedules, "race: data_race", .schedules = 50000) {
    choose(0, 1 << 30);
    crowd_with_two(3, 0, ++optopt > 45000);
}
