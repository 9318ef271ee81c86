// A handout leaves this folder out. Test here what a solution fitted to the public tests would
// miss.
#include "hosts.h"

TEST(two_surveys_in_turn, "a second, larger survey starts from nothing", .schedules = 20) {
    int64_t start = time_now();
    expect_eq(count_up(2, even_hosts), 1, "the result of the first survey");
    expect_eq(count_up(100, even_hosts), 50, "the result of the second survey");
    expect_time(time_now() - start, 2 * SECOND, "the time that both took");
}
