// The ways in which a program ends: returning from main, exit, abort and a failed assert.
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "posix/posix.h"

enum { MAX_EXIT_FUNCTIONS = 64 };

static void (*exit_functions[MAX_EXIT_FUNCTIONS])(void);
static int exit_function_count;

static void forget_exit_functions(void) {
    exit_function_count = 0;
}

EXPORT int WRAP(atexit)(void (*fn)(void)) {
    if (exit_function_count == MAX_EXIT_FUNCTIONS)
        return -1;
    sim_at_end(forget_exit_functions);
    exit_functions[exit_function_count++] = fn;
    return 0;
}

static void run_exit_functions(void) {
    while (exit_function_count > 0)
        exit_functions[--exit_function_count]();
}

// Other threads may run until the very moment that the process ends.
static __attribute__((noreturn)) void end_process(int status, const void *site) {
    if (subject.is_test)
        sim_fail(VERDICT_FORBIDDEN, "exit",
                 "exit(%d) would end the tests as well as your code. Return to the caller instead",
                 status);
    sim_point(OP_EXIT, NULL, site);
    if (status % 256 != 0)
        sim_fail(VERDICT_WRONG, "status", "the program exits with status %d", status);
    sim_stop();
}

void process_exit(int status, const void *site) {
    run_exit_functions();
    end_process(status, site);
}

static bool any_goroutine_lives(void) {
    for (int slot = 0; slot < goroutines_used(); slot++)
        if (goroutine_at(slot)->alive && goroutine_at(slot)->role == ROLE_GOROUTINE)
            return true;
    return false;
}

void process_main_returned(int status) {
    if (status % 256 != 0)
        sim_fail(VERDICT_WRONG, "status", "main returns %d", status);
    run_exit_functions();
    sim_main_returned();
    if (any_goroutine_lives())
        return;
    sched_point(OP_EXIT, NULL);
    sim_finish();
}

EXPORT void WRAP(exit)(int status) {
    process_exit(status, CALLER);
}

EXPORT void WRAP(_exit)(int status) {
    end_process(status, CALLER);
}

SAME_AS(_Exit, _exit);
SAME_AS(quick_exit, _exit);

static __attribute__((format(printf, 2, 0))) void complain(int error, const char *format,
                                                           va_list arguments) {
    if (format)
        vfprintf(stderr, format, arguments);
    fprintf(stderr, "%s%s\n", format && error ? ": " : "", error ? strerror(error) : "");
}

#define COMPLAIN_AND_EXIT(name, error)                                                             \
    EXPORT __attribute__((format(printf, 2, 3))) void WRAP(name)(int status, const char *format,   \
                                                                 ...) {                            \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        complain(error, format, arguments);                                                        \
        va_end(arguments);                                                                         \
        process_exit(status, CALLER);                                                              \
    }

COMPLAIN_AND_EXIT(err, errno)
COMPLAIN_AND_EXIT(errx, 0)

EXPORT void WRAP(abort)(void) {
    sim_fail(VERDICT_CRASH, "abort", "the program calls abort()");
}

EXPORT void WRAP(__assert_fail)(const char *condition) {
    sim_fail(VERDICT_WRONG, "assert", "assert(%s) fails", condition);
}
