// The C library's clocks where time is exact, as it is in a test.
#include <assert.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "gotest.h"

static int64_t reading(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

TEST(sleeps_are_exact_and_clocks_agree, "pass") {
    int64_t began = reading(CLOCK_MONOTONIC);
    clock_t ticks = clock();
    assert(time(nullptr) == 946684800);
    assert(sleep(3600) == 0);
    assert(usleep(1500) == 0);
    assert(nanosleep(&(struct timespec){1, 7}, nullptr) == 0);
    struct timespec until = {};
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    assert(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, nullptr) == 0);
    assert(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, nullptr) == 0);
    assert(reading(CLOCK_MONOTONIC) - began == 3602001500007 && clock() - ticks == 3602001500);
    struct timeval wall;
    assert(gettimeofday(&wall, nullptr) == 0);
    assert(wall.tv_sec == 946684800 + 3602 && wall.tv_usec == 1500);
    assert(timespec_get(&until, TIME_UTC) == TIME_UTC && until.tv_nsec == 1500007);
}
