// What the tests of step 2 share.
#pragma once

#include "given.h"

constexpr int MOST_PAGES = 1000;

static inline int64_t quick(int number) {
    return 10 * MILLISECOND;
}

static inline int64_t slow(int number) {
    return 70 * MILLISECOND;
}

static inline int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// When the last page is printed, if neither device ever waits without need.
static inline int64_t best_time(int count, int limit) {
    int64_t printed_at[MOST_PAGES] = {}, scanned = 0, printed = 0;
    for (int n = 0; n < count; n++) {
        scanned = later(scanned, n < limit ? 0 : printed_at[n - limit]) + mock_copier.scan_time(n);
        printed = printed_at[n] = later(printed, scanned) + mock_copier.print_time(n);
    }
    return printed;
}

static inline void set_speeds(int64_t (*scan_time)(int), int64_t (*print_time)(int)) {
    mock_copier.scan_time = scan_time;
    mock_copier.print_time = print_time;
}

static inline void copy_watched(int count, int limit) {
    atomically {
        mock_copier.count = count;
        mock_copier.limit = limit;
    }
    doing("calling copy_pages(%d, %d)", count, limit);
    copy_pages(count, limit);
    atomically {
        expect_eq(mock_copier.prints_ended, count, "the pages printed when copy_pages returns");
    }
}

static inline void check_copy(int count, int limit) {
    int64_t start = time_now(), best = best_time(count, limit);
    copy_watched(count, limit);
    expect_time(time_now() - start, best,
                "how long the copy takes, if the scanner works while the printer does and waits "
                "only while memory is full");
}
