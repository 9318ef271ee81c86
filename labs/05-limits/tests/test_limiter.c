// Step 4.
#include "starter.h"

TEST(limits_and_waits, "functions run `limit` at a time, and limiter_wait waits for them all") {
    int limit = choose(1, 3);
    Limiter *l = limiter_new(limit);
    check_round(l, limit, choose(0, 4));
    settle();
    expect_eq(goroutines_alive(), 0, "goroutines of a limiter that has nothing to run");
    free_limiter(l);
}

TEST(go_waits_for_slot, "limiter_go blocks while all the slots are taken, and no longer") {
    int limit = choose(1, 2);
    Limiter *l = limiter_new(limit);
    Load *load = load_new(limit, limit + 1, 0);
    hold_all(load);
    Starter starter = {l, load, 0, limit + 1};
    Task *task = task_start(start_jobs, &starter);
    expect_busy(load, limit + 1);
    expect(!task_done(task), "limiter_go returned although no slot was free: it must wait for one");
    expect_eq(goroutines_alive(), limit, "goroutines, with %d functions running", limit);
    let_one_finish(load, choose(0, limit - 1));
    expect_busy(load, limit);
    expect(task_done(task), "limiter_go has started its function, but has not returned");
    task_wait(task);
    let_all_finish(load);
    wait_for_jobs(l);
    expect_done(load, limit + 1);
    settle();
    free_limiter(l);
}

TEST(try_go_refuses, "limiter_try_go takes a free slot or refuses, and a wait frees every slot") {
    int limit = choose(1, 2);
    Limiter *l = limiter_new(limit);
    for (int round = 0; round < 2; round++) {
        Load *load = load_new(limit, limit + 1, SECOND);
        int64_t began = time_now();
        doing("calling limiter_try_go on %s",
              round ? "a limiter that was waited for" : "a new one");
        for (int id = 0; id < limit; id++)
            expect(limiter_try_go(l, do_chore, &load->chores[id]),
                   "limiter_try_go refused, with %d of %d slots in use", id, limit);
        expect(!limiter_try_go(l, do_chore, &load->chores[limit]),
               "limiter_try_go returned true, with every slot in use");
        expect_time(time_now() - began, 0, "the time spent in limiter_try_go");
        wait_for_jobs(l);
        expect_done(load, limit);
    }
    free_limiter(l);
}

static Limiter *shared;
static bool accepted[2];

static void try_chore(Chore *chore) {
    accepted[chore - chore->load->chores] = limiter_try_go(shared, do_chore, chore);
}

static void try_together(int limit) {
    shared = limiter_new(limit);
    Load *load = load_new(limit, 2, 0);
    hold_all(load);
    Task *first = task_start(try_chore, &load->chores[0]);
    Task *second = task_start(try_chore, &load->chores[1]);
    doing("waiting for two calls of limiter_try_go, which must not block, to return");
    task_wait(first);
    task_wait(second);
    expect_eq(accepted[0] + accepted[1], limit, "calls that returned true, with %s free",
              limit == 1 ? "one slot" : "two slots");
    let_all_finish(load);
    wait_for_jobs(shared);
    free_limiter(shared);
}

TEST(last_slot, "when two goroutines try for the last slot, one gets it and neither blocks") {
    try_together(1);
}

TEST(slot_each, "when two goroutines try for two free slots, neither is refused") {
    try_together(2);
}

static void start_child(void *chore) {
    time_sleep(SECOND);
    limiter_go(shared, do_chore, chore);
}

TEST(waits_for_children, "a function may start another while limiter_wait is waiting",
     .stall = HOUR) {
    shared = limiter_new(2);
    Load *load = load_new(2, 1, SECOND);
    limiter_go(shared, start_child, &load->chores[0]);
    doing("in limiter_wait, while one function starts a second in the slot that is free");
    limiter_wait(shared);
    expect_done(load, 1);
    free_limiter(shared);
}

static void start_and_free(int count, int64_t latency) {
    Limiter *l = limiter_new(2);
    Load *load = load_new(2, count, latency);
    doing("calling limiter_go %d times, and then limiter_free", count);
    start_jobs(&(Starter){l, load, 0, count});
    limiter_free(l);
    expect_done(load, count);
    free(load);
}

TEST(free_waits, "limiter_free waits for the functions, then frees it all", .must_free = true) {
    start_and_free(choose(0, 2), SECOND);
}

TEST(quick_functions, "functions that take no time are waited for too", .must_free = true) {
    start_and_free(choose(1, 3), 0);
}

TEST(many_callers, "ten goroutines start a thousand functions, under one limit", .schedules = 2) {
    constexpr int CALLERS = 10, SHARE = 100, LIMIT = 25;
    Limiter *l = limiter_new(LIMIT);
    Load *load = load_new(LIMIT, CALLERS * SHARE, SECOND);
    Starter starters[CALLERS];
    Task *tasks[CALLERS];
    int64_t began = time_now();
    for (int i = 0; i < CALLERS; i++) {
        starters[i] = (Starter){l, load, i * SHARE, (i + 1) * SHARE};
        tasks[i] = task_start(start_jobs, &starters[i]);
    }
    doing("waiting for ten goroutines to finish calling limiter_go");
    for (int i = 0; i < CALLERS; i++)
        task_wait(tasks[i]);
    wait_for_jobs(l);
    expect_done(load, load->count);
    expect_time(time_now() - began, 40 * SECOND, "the time for 1000 jobs of 1s, 25 at a time");
    free_limiter(l);
}
