// Step 1.
#include "step1.h"

TEST(slow_sort, "the window is drawn during the sort, and the list is sorted on return") {
    check_background(300 * MILLISECOND, 200 * MILLISECOND);
}

TEST(quick_sort, "the sort may finish before the window, or at the same moment",
     .must_free = true) {
    check_background(one_of(50, 200) * MILLISECOND, 200 * MILLISECOND);
}

TEST(very_slow_sort, "sort_and_draw waits for as long as the sort takes, and no longer") {
    check_background(10 * MINUTE + NANOSECOND, 200 * MILLISECOND);
}
