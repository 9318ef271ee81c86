// Step 2.
#include "step2.h"

static void copy_three(const int *limit) {
    int64_t start = time_now();
    copy_pages(3, *limit);
    expect_time(time_now() - start, best_time(3, *limit), "how long each of two copies takes");
}

TEST(two_copiers, "two copies at once do not affect each other") {
    static const int limits[] = {2, 7};
    set_speeds(quick, slow);
    doing("running two calls of copy_pages at once");
    Task *other = task_start(copy_three, &limits[0]);
    copy_three(&limits[1]);
    task_wait(other);
}

static int64_t slow_late(int number) {
    return (number < 4 ? 3 : 50) * MILLISECOND;
}

static int64_t slow_early(int number) {
    return (number < 2 ? 90 : 4) * MILLISECOND;
}

TEST(changing_speeds, "first the printer is the slower, and then the scanner") {
    set_speeds(slow_late, slow_early);
    check_copy(7, choose(2, 8));
}
