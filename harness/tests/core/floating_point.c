// Each goroutine has a floating-point environment of its own, which starts as its creator's.
#include <fenv.h>

#include "gotest.h"

static WaitGroup wg;
static volatile double one = 1, three = 3, zero = 0;
static volatile long double long_one = 1;

// On x86-64 the two types are computed by different units, each with its own mode.
static void expect_rounding_up(bool up) {
    volatile double third = one / three;
    volatile long double long_third = long_one / three;
    volatile double minus_third = -one / three;
    volatile long double minus_long_third = -long_one / three;
    expect_eq(fegetround(), up ? FE_UPWARD : FE_TONEAREST, "the mode");
    expect_eq(third > -minus_third, up, "whether a double is rounded up");
    expect_eq(long_third > -minus_long_third, up, "whether a long double is rounded up");
}

static void round_up(chan(int) c) {
    fesetround(FE_UPWARD);
    for (int i = 0; i < 3; i++) {
        chan_send(c, 1);
        expect_rounding_up(true);
    }
    wg_done(&wg);
}

TEST(the_rounding_mode_is_each_goroutines_own, "pass") {
    chan(int) c = chan_make(int, 0);
    wg_add(&wg, 1);
    go(round_up, c);
    for (int i = 0; i < 3; i++) {
        chan_recv(c, nullptr);
        expect_rounding_up(false);
    }
    wg_wait(&wg);
    expect_rounding_up(false);
    chan_release(c);
}

static void check_and_change(const bool *up) {
    expect_rounding_up(*up);
    fesetround(FE_DOWNWARD);
    wg_done(&wg);
}

// It ends in another mode than it began in, which the next schedule must not see.
TEST(a_goroutine_starts_with_its_creators_mode, "pass") {
    expect_rounding_up(false);
    wg_add(&wg, 4);
    for (int i = 0; i < 4; i++) {
        bool up = i % 2;
        fesetround(up ? FE_UPWARD : FE_TONEAREST);
        go_copy(check_and_change, up);
    }
    fesetround(FE_TOWARDZERO);
    wg_wait(&wg);
}

static void raise_flags(chan(int) c) {
    volatile double infinite = one / zero;
    volatile long double undefined = (long double)zero / zero;
    (void)infinite, (void)undefined;
    chan_send(c, 1);
    chan_send(c, 1);
    expect_eq(fetestexcept(FE_DIVBYZERO | FE_INVALID), FE_DIVBYZERO | FE_INVALID, "its flags");
    wg_done(&wg);
}

TEST(exception_flags_are_each_goroutines_own, "pass") {
    chan(int) c = chan_make(int, 0);
    wg_add(&wg, 1);
    go(raise_flags, c);
    chan_recv(c, nullptr);
    expect_eq(fetestexcept(FE_DIVBYZERO | FE_INVALID), 0, "main's flags");
    feclearexcept(FE_ALL_EXCEPT);
    chan_recv(c, nullptr);
    wg_wait(&wg);
    chan_release(c);
}
