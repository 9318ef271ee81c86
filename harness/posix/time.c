// Sleeps and clocks, on virtual time. The wall clock starts at 2000-01-01 00:00:00 UTC, or, unless
// time is exact, at some moment of the second after.
#include <errno.h>
#include <sys/time.h>

#include "posix/posix.h"

#define WALL_CLOCK_AHEAD (946684800 * SECOND_NS - CLOCK_START)

static bool has_phase;
static int64_t phase;

static void forget_phase(void) {
    has_phase = false;
    phase = 0;
}

// The first reading may come just before a whole second, where careless arithmetic goes wrong.
static void choose_phase(int64_t now) {
    constexpr int64_t JUST_BEFORE = SECOND_NS - 1;
    if (has_phase || !sim.work_takes_time)
        return;
    has_phase = true;
    phase = sched_choose(CHOICE_CLOCK, 2) ? JUST_BEFORE - now % SECOND_NS : 0;
    sim_at_end(forget_phase);
}

static int64_t offset_of(clockid_t clock) {
    bool is_wall = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
    return phase + (is_wall ? WALL_CLOCK_AHEAD : 0);
}

static bool to_nanoseconds(const struct timespec *time, int64_t *result) {
    if (time->tv_nsec < 0 || time->tv_nsec >= SECOND_NS)
        return false;
    int64_t most = NEVER / SECOND_NS - 1;
    int64_t seconds = time->tv_sec < 0 ? -1 : time->tv_sec;
    *result = (seconds > most ? most : seconds) * SECOND_NS + time->tv_nsec;
    return true;
}

bool posix_deadline(clockid_t clock, const struct timespec *time, int64_t *deadline) {
    if (!to_nanoseconds(time, deadline))
        return false;
    *deadline -= offset_of(clock);
    return true;
}

// A loop that polls with tiny sleeps would need millions of steps to get through a second. So after
// many of them, each takes as long as Linux's shortest.
constexpr int EXACT_TINY_SLEEPS = 1000;
constexpr int SHORTEST_SLEEP = 50000;
static int tiny_sleeps;

static void forget_tiny_sleeps(void) {
    tiny_sleeps = 0;
}

static int64_t with_slack(int64_t duration) {
    if (duration >= SHORTEST_SLEEP)
        return duration;
    sim_at_end(forget_tiny_sleeps);
    return ++tiny_sleeps > EXACT_TINY_SLEEPS ? SHORTEST_SLEEP : duration;
}

static int sleep_for(int64_t duration, const void *site) {
    sim_point(duration > 0 ? OP_SLEEP : OP_YIELD, nullptr, site);
    if (duration > 0)
        sched_park(WAIT_SLEEP, nullptr, deadline_after(with_slack(duration)));
    return 0;
}

EXPORT unsigned WRAP(sleep)(unsigned seconds) {
    return sleep_for(seconds * SECOND_NS, CALLER);
}

EXPORT int WRAP(usleep)(unsigned microseconds) {
    return sleep_for(microseconds * INT64_C(1000), CALLER);
}

EXPORT int WRAP(clock_nanosleep)(clockid_t clock, int flags, const struct timespec *time) {
    int64_t duration = 0;
    if (time->tv_sec < 0 || !to_nanoseconds(time, &duration))
        return EINVAL;
    return sleep_for(flags & TIMER_ABSTIME ? duration - offset_of(clock) - sim.now : duration,
                     CALLER);
}

EXPORT int WRAP(nanosleep)(const struct timespec *time) {
    int64_t duration = 0;
    if (time->tv_sec >= 0 && to_nanoseconds(time, &duration))
        return sleep_for(duration, CALLER);
    errno = EINVAL;
    return -1;
}

EXPORT int WRAP(thrd_sleep)(const struct timespec *time) {
    constexpr int FAILED = -2; // -1 would mean a signal
    return WRAP(clock_nanosleep)(CLOCK_MONOTONIC, 0, time) ? FAILED : 0;
}

static struct timespec read_clock(clockid_t clock, const void *site) {
    sim_point(OP_NOW, nullptr, site);
    int64_t now = sched_read_clock();
    choose_phase(now);
    if (__builtin_add_overflow(now, offset_of(clock), &now))
        now = NEVER;
    return (struct timespec){now / SECOND_NS, now % SECOND_NS};
}

EXPORT int WRAP(clock_gettime)(clockid_t clock, struct timespec *time) {
    STORE_RESULT(time, read_clock(clock, CALLER));
    return 0;
}

EXPORT int WRAP(timespec_get)(struct timespec *time, int base) {
    STORE_RESULT(time, read_clock(CLOCK_REALTIME, CALLER));
    return base;
}

EXPORT int WRAP(gettimeofday)(struct timeval *time) {
    struct timespec now = read_clock(CLOCK_REALTIME, CALLER);
    if (time)
        STORE_RESULT(time, ((struct timeval){now.tv_sec, now.tv_nsec / 1000}));
    return 0;
}

EXPORT time_t WRAP(time)(time_t *result) {
    time_t now = read_clock(CLOCK_REALTIME, CALLER).tv_sec;
    if (result)
        STORE_RESULT(result, now);
    return now;
}

EXPORT clock_t WRAP(clock)(void) {
    struct timespec now = read_clock(CLOCK_MONOTONIC, CALLER);
    return now.tv_sec * CLOCKS_PER_SEC + now.tv_nsec / (SECOND_NS / CLOCKS_PER_SEC);
}
