// Tests for concurrent code. The manual is docs/instructors/writing-tests.md.
//
// A test is the main goroutine. It runs thousands of times, each in another schedule, with globals
// and the heap reset. It fails on a false expectation, a race, a deadlock, or anything left
// running.
#pragma once

#include "go.h"

struct chanlab_test {
    void (*run)(void);
    const char *about;
    int schedules;   // for a test at scale: run this many, not the usual thousands
    bool must_free;  // memory, channels and timers that are not freed are a leak
    bool may_leak;   // it ends when its function returns, whatever is still running
    bool first_come; // locks and semaphores serve their waiters in order, as textbooks assume
    int64_t stall;   // how long, in all, a schedule may hold up goroutines that could run
};

// TEST(keeps_order, "values arrive in the order sent") { ... }
// Options follow the sentence: TEST(many, "a thousand tasks", .schedules = 20) { ... }
#define TEST(name, ...)                                                                            \
    static void test_##name(void);                                                                 \
    const struct chanlab_test chanlab_test_##name = {.run = test_##name, .about = __VA_ARGS__};    \
    static void test_##name(void)

#define CHANLAB_FORMAT(at) __attribute__((format(printf, at, (at) + 1)))

#pragma GCC visibility push(default)

// ---- Expectations. Each ends with a printf message that says what was expected, and why. ----

void fail(const char *format, ...) CHANLAB_NAME(fail) __attribute__((noreturn)) CHANLAB_FORMAT(1);

#define expect(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))

#define expect_eq(actual, expected, ...) CHANLAB_COMPARE(actual, ==, expected, "", 0, __VA_ARGS__)
#define expect_le(actual, most, ...) CHANLAB_COMPARE(actual, <=, most, "at most ", 0, __VA_ARGS__)
#define expect_ge(actual, least, ...)                                                              \
    CHANLAB_COMPARE(actual, >=, least, "at least ", 0, __VA_ARGS__)

// The same for durations, which are printed as such: 1.5s, 20ms.
#define expect_time(actual, expected, ...) CHANLAB_COMPARE(actual, ==, expected, "", 1, __VA_ARGS__)
#define expect_time_le(actual, most, ...)                                                          \
    CHANLAB_COMPARE(actual, <=, most, "at most ", 1, __VA_ARGS__)
#define expect_time_ge(actual, least, ...)                                                         \
    CHANLAB_COMPARE(actual, >=, least, "at least ", 1, __VA_ARGS__)

void expect_str(const char *actual, const char *expected, const char *format, ...)
    CHANLAB_NAME(expect_str) CHANLAB_FORMAT(3);
void expect_ints(const int *actual, int actual_count, const int *expected, int expected_count,
                 const char *format, ...) CHANLAB_NAME(expect_ints) CHANLAB_FORMAT(5);

// Says what the test does next, in words that follow "The test was". Any failure shows the latest,
// which matters most in a deadlock, where no expectation speaks.
void doing(const char *format, ...) CHANLAB_NAME(doing) CHANLAB_FORMAT(1);

// ---- The schedule ----

// Returns once every other goroutine is blocked or has ended. No time passes. Orders nothing.
// Returns false if it stopped waiting because some goroutine spins and will never block.
bool wait_blocked(void) CHANLAB_NAME(wait_blocked);

// The search tries each value, and a replay repeats it. Put the simplest first: shrinking goes
// there.
int choose(int low, int high) CHANLAB_NAME(choose); // both included
#define one_of(...)                                                                                \
    (((const int64_t[]){__VA_ARGS__})[chanlab_one_of(                                              \
        (const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))])

// Counts of the goroutines and threads started by `go` and pthread_create; tasks are left out.
int goroutines_alive(void) CHANLAB_NAME(goroutines_alive);
int goroutines_started(void) CHANLAB_NAME(goroutines_started);
int goroutines_peak(void) CHANLAB_NAME(goroutines_peak);
int timers_running(void) CHANLAB_NAME(timers_running); // tickers too

// Bytes of memory, channels and timers that are not yet freed, the test's own included. Call it
// after wait_blocked: allocating is not a step, so the search does not try every moment.
int64_t memory_in_use(void) CHANLAB_NAME(memory_in_use);

// Calls round(0) to round(1999), and fails if the memory in use keeps growing. `rounds` says what
// they are, as in "calls".
void expect_steady_memory(void (*round)(int number), const char *rounds)
    CHANLAB_NAME(expect_steady_memory);

// ---- Tasks: the test's own goroutines ----

typedef struct chanlab_task Task;

#define task_start(fn, ...)                                                                        \
    chanlab_task_start(CHANLAB_FN(fn, (__VA_ARGS__)), CHANLAB_POINTER((__VA_ARGS__)))
bool task_done(Task *task) CHANLAB_NAME(task_done); // does not wait, and orders nothing
void task_wait(Task *task) CHANLAB_NAME(task_wait); // after this, its writes may be read

// ---- Mocks ----

// atomically { calls++; } runs its block as one step that the race detector does not see, so it
// neither races nor orders the solution's goroutines. All that a mock shares belongs in one, reads
// too. It must not block, and `break` and `continue` leave only the block itself.
#define atomically                                                                                 \
    for (__attribute__((cleanup(chanlab_atomically_end))) int chanlab_once =                       \
             chanlab_atomically_begin();                                                           \
         chanlab_once; chanlab_once = 0)

// ---- For the macros above ----

void chanlab_fail_comparison(int64_t actual, int64_t expected, const char *relation, bool as_time,
                             const char *format, ...) __attribute__((noreturn)) CHANLAB_FORMAT(5);
int chanlab_one_of(const int64_t *values, int count);
Task *chanlab_task_start(void (*fn)(void *), void *argument);
int chanlab_atomically_begin(void);
void chanlab_atomically_end(const int *unused);

#pragma GCC visibility pop

#define CHANLAB_COMPARE(actual, operator, expected, relation, as_time, ...)                        \
    ({                                                                                             \
        int64_t chanlab_actual = (actual), chanlab_expected = (expected);                          \
        if (!(chanlab_actual operator chanlab_expected))                                           \
            chanlab_fail_comparison(chanlab_actual, chanlab_expected, relation, as_time,           \
                                    __VA_ARGS__);                                                  \
    })
