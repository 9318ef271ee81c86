// As much of gotest.h as means anything on the live scheduler, and a main that runs the TEST that
// its argument names. A failed expectation exits with status 1.
#include "gotest.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PRINT_MESSAGE()                                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vfprintf(stderr, format, arguments);                                                           \
    va_end(arguments)

void fail(const char *format, ...) {
    PRINT_MESSAGE();
    _exit(1);
}

void chanlab_fail_comparison(int64_t actual, int64_t expected, const char *relation, bool as_time,
                             const char *format, ...) {
    PRINT_MESSAGE();
    fail(": expected %s%lld, got %lld\n", relation, (long long)expected, (long long)actual);
}

void expect_str(const char *actual, const char *expected, const char *format, ...) {
    if (strcmp(actual, expected) == 0)
        return;
    PRINT_MESSAGE();
    fail(": expected \"%s\", got \"%s\"\n", expected, actual);
}

void expect_ints(const int *actual, int actual_count, const int *expected, int expected_count,
                 const char *format, ...) {
    if (actual_count == expected_count && !memcmp(actual, expected, actual_count * sizeof *actual))
        return;
    PRINT_MESSAGE();
    fail(": the values differ\n");
}

int main(int argc, char **argv) {
    char symbol[256];
    snprintf(symbol, sizeof symbol, "chanlab_test_%s", argc == 2 ? argv[1] : "");
    const struct chanlab_test *test = dlsym(RTLD_DEFAULT, symbol);
    if (!test)
        fail("there is no %s\n", symbol);
    test->run();
}
