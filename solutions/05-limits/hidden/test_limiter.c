// Step 4.
#include "starter.h"

TEST(two_limiters, "a full limiter does not hold up another, and two may wait for one") {
    Limiter *full = limiter_new(2), *other = limiter_new(1);
    Load *load = load_new(2, 2, 0);
    hold_all(load);
    doing("filling both slots of a limiter");
    start_jobs(&(Starter){full, load, 0, 2});
    Task *first = task_start(limiter_wait, full), *second = task_start(limiter_wait, full);
    check_round(other, 1, 1);
    check_round(other, 1, 2);
    free_limiter(other);
    expect(!task_done(first) && !task_done(second), "limiter_wait returned while functions ran");
    let_all_finish(load);
    doing("waiting for two calls of limiter_wait on one limiter, whose functions can all finish");
    task_wait(first);
    task_wait(second);
    expect_done(load, 2);
    free_limiter(full);
}

TEST(wide_limiter, "the limit may be more than a thousand", .schedules = 1) {
    Limiter *l = limiter_new(WIDE);
    check_round(l, WIDE, 2 * WIDE);
    free_limiter(l);
}
