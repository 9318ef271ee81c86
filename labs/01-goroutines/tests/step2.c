// Step 2.
#include "step2.h"

TEST(in_step, "with room for two pages, one is scanned while the one before is printed") {
    set_speeds(quick, slow);
    check_copy(4, 2);
}

static int64_t jams_at_first(int number) {
    return number == 0 ? MINUTE : 10 * MILLISECOND;
}

static void count_during_jam(const int *limit) {
    time_sleep(30 * SECOND);
    atomically {
        expect_eq(mock_copier.scans_ended, *limit,
                  "the pages scanned while the printer is stuck on the first, with a limit of %d",
                  *limit);
    }
}

TEST(back_pressure, "while the printer is stuck, the scanner fills the memory and then waits") {
    static int limit;
    limit = choose(3, 5);
    set_speeds(quick, jams_at_first);
    task_start(count_during_jam, &limit);
    check_copy(limit + 2, limit);
}

TEST(slow_scanner, "the printer prints each page as soon as it has been scanned") {
    set_speeds(slow, quick);
    check_copy(3, one_of(2, 8));
}

static int64_t no_time(int number) {
    return 0;
}

TEST(few_pages, "there may be one page or none, and devices that take no time", .must_free = true) {
    set_speeds(no_time, no_time);
    check_copy(one_of(1, 0, 3), choose(2, 3));
}

static int64_t uneven(int number) {
    return number % 10 == 0 ? 400 * MILLISECOND : MILLISECOND;
}

TEST(thick_book, "a buffer evens out the bursts in a thousand pages", .schedules = 4) {
    set_speeds(slow, uneven);
    check_copy(MOST_PAGES, 6);
}

TEST(large_memory, "the scanner uses all the room there is, however much", .schedules = 4) {
    constexpr int limit = 300;
    set_speeds(quick, jams_at_first);
    task_start(count_during_jam, &limit);
    check_copy(limit + 2, limit);
}
