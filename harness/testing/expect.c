// Expectations, and how they print what they got.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "gotest.h"
#include "sim/outcome.h"

constexpr int MESSAGE = 1024;
constexpr int VALUE = 400;
constexpr int INTS_SHOWN = 24;
constexpr int BYTES_SHOWN = 300;

// Declares `message`, filled from the function's `format` and what follows it.
#define FORMAT_MESSAGE()                                                                           \
    char message[MESSAGE];                                                                         \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    race_look_away();                                                                              \
    vsnprintf(message, sizeof message, format, arguments);                                         \
    race_look_back();                                                                              \
    va_end(arguments)

void fail(const char *format, ...) {
    FORMAT_MESSAGE();
    sched_fail(failure_expectation(message));
}

void doing(const char *format, ...) {
    if (!sim.explaining)
        return;
    FORMAT_MESSAGE();
    memcpy(outcome->doing, message, sizeof outcome->doing - 1);
}

[[noreturn]] static void fail_with(const char *message, const char *relation, const char *expected,
                                   const char *actual, int64_t value) {
    char wanted[2 * VALUE];
    snprintf(wanted, sizeof wanted, "%s%s", relation, expected);
    sched_fail(failure_comparison(message, wanted, actual, value));
}

static void print_number(char text[VALUE], int64_t value, bool as_time) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double scaled = (double)value;
    int unit = 0;
    for (; unit < 3 && (scaled >= 1000 || scaled <= -1000); unit++)
        scaled /= 1000;
    if (as_time)
        snprintf(text, VALUE, "%.15g%s", scaled, value ? units[unit] : "s");
    else
        snprintf(text, VALUE, "%lld", (long long)value);
}

void chanlab_fail_comparison(int64_t actual, int64_t expected, const char *relation, bool as_time,
                             const char *format, ...) {
    FORMAT_MESSAGE();
    char actual_text[VALUE];
    char expected_text[VALUE];
    print_number(actual_text, actual, as_time);
    print_number(expected_text, expected, as_time);
    fail_with(message, relation, expected_text, actual_text, actual);
}

static void print_string(char text[VALUE], const char *value, size_t from) {
    if (value)
        snprintf(text, VALUE, "%s\"%.*s\"%s", from > 0 ? "..." : "", BYTES_SHOWN, value + from,
                 strlen(value + from) > BYTES_SHOWN ? "..." : "");
    else
        snprintf(text, VALUE, "NULL");
}

void expect_str(const char *actual, const char *expected, const char *format, ...) {
    if (actual && expected ? strcmp(actual, expected) == 0 : actual == expected)
        return;
    FORMAT_MESSAGE();
    char actual_text[VALUE];
    char expected_text[VALUE];
    size_t same = 0;
    while (actual && expected && actual[same] == expected[same])
        same++;
    size_t from = same < BYTES_SHOWN ? 0 : same - BYTES_SHOWN / 10;
    print_string(actual_text, actual, from);
    print_string(expected_text, expected, from);
    fail_with(message, "", expected_text, actual_text, 0);
}

static void print_ints(char text[VALUE], const int *values, int count, int from) {
    int at = snprintf(text, VALUE, "[%s", from > 0 ? "... " : "");
    for (int i = from; i < count && i < from + INTS_SHOWN; i++)
        at += snprintf(text + at, VALUE - at, "%s%d", i > from ? " " : "", values[i]);
    at += snprintf(text + at, VALUE - at, "%s]", count > from + INTS_SHOWN ? " ..." : "");
    if (from > 0 || count > INTS_SHOWN)
        snprintf(text + at, VALUE - at, " (%d values, shown from index %d)", count, from);
}

void expect_ints(const int *actual, int actual_count, const int *expected, int expected_count,
                 const char *format, ...) {
    if (actual_count > 0)
        sim_access(actual, actual_count * sizeof *actual, false, CALLER);
    int same = 0;
    while (same < actual_count && same < expected_count && actual[same] == expected[same])
        same++;
    if (same == actual_count && same == expected_count)
        return;
    FORMAT_MESSAGE();
    int from = same < INTS_SHOWN ? 0 : same - INTS_SHOWN / 4;
    char actual_text[VALUE];
    char expected_text[VALUE];
    print_ints(actual_text, actual, actual_count, from);
    print_ints(expected_text, expected, expected_count, from);
    fail_with(message, "", expected_text, actual_text, same < actual_count ? actual[same] : 0);
}
