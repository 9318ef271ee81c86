// Step 1.
#include "step1.h"

TEST(two_lists, "two goroutines may each sort a list of their own at once") {
    static int first[] = {9, 8, 7}, second[] = {5, -5};
    static List lists[] = {{first, 3}, {second, 2}};
    mock_screen.sort_time = one_of(70, 20) * MILLISECOND;
    mock_screen.draw_time = 40 * MILLISECOND;
    Task *other = task_start(check_one_call, &lists[1]);
    check_one_call(&lists[0]);
    task_wait(other);
    expect_calls(2);
}
