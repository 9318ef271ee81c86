// Each test runs in thousands of schedules. A race, a deadlock or a leak fails it by itself.
#include "latch.h"

#include "gotest.h"

static Latch *latch;

static void work(void *result) {
    *(int *)result = 7;
    latch_count_down(latch);
}

TEST(sees_results, "after the wait, each worker's result is there", .must_free = true) {
    int workers = choose(1, 3); // every value is tried
    static int results[3];
    Task *tasks[3];
    latch = latch_new(workers);
    for (int i = 0; i < workers; i++)
        tasks[i] = task_start(work, &results[i]);
    doing("waiting for %d workers", workers);
    latch_wait(latch);
    for (int i = 0; i < workers; i++)
        expect_eq(results[i], 7, "the result of worker %d", i);
    for (int i = 0; i < workers; i++)
        task_wait(tasks[i]);
    latch_free(latch);
}

static void wait_for_it(void *) {
    latch_wait(latch);
}

TEST(frees_every_waiter, "all waiters sleep until the count is zero, and then all go on") {
    latch = latch_new(2);
    Task *first = task_start(wait_for_it, nullptr), *second = task_start(wait_for_it, nullptr);
    latch_count_down(latch);
    expect(wait_blocked(), "latch_wait must not spin");
    expect(!task_done(first) && !task_done(second), "nobody may pass while the count is 1");
    latch_count_down(latch);
    doing("waiting for both waiters to pass the open latch");
    task_wait(first);
    task_wait(second);
}
