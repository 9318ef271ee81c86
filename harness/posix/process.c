// The ways in which a program ends: returning from main, exit, abort and a failed assert.
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "posix/posix.h"

constexpr int MAX_EXIT_FUNCTIONS = 64;

typedef struct {
    ExitFunction functions[MAX_EXIT_FUNCTIONS];
    int count;
} ExitList;

const ExitFunction *process_destructors, *process_destructors_end;

static ExitList on_any_exit, on_quick_exit;
static int destructors_run;

static void forget_exit_functions(void) {
    on_any_exit.count = on_quick_exit.count = destructors_run = 0;
}

static int add_to(ExitList *list, ExitFunction fn) {
    if (list->count == MAX_EXIT_FUNCTIONS)
        return -1;
    sim_at_end(forget_exit_functions);
    list->functions[list->count++] = fn;
    race_release(list);
    return 0;
}

static void run_list(ExitList *list) {
    while (list->count > 0) {
        race_acquire(list);
        list->functions[--list->count]();
    }
}

EXPORT int WRAP(atexit)(ExitFunction fn) {
    return add_to(&on_any_exit, fn);
}

EXPORT int WRAP(at_quick_exit)(ExitFunction fn) {
    return add_to(&on_quick_exit, fn);
}

static void run_exit_functions(void) {
    run_list(&on_any_exit);
    while (destructors_run < process_destructors_end - process_destructors) {
        sim_at_end(forget_exit_functions);
        process_destructors_end[-++destructors_run]();
    }
}

void process_thread_ends(void) {
    static char threads_ended;
    if (subject.is_test)
        return;
    race_release(&threads_ended);
    if (sim.alive > 1 || sim_is_draining())
        return;
    race_acquire(&threads_ended);
    run_exit_functions();
}

// Other threads may run until the very moment that the process ends.
[[noreturn]] static void end_process(int status, const void *site) {
    if (subject.is_test)
        sched_fail(failure_exit_in_test(status));
    sim_point(OP_EXIT, nullptr, site);
    if (status % 256 != 0)
        sched_fail(failure_exits_with_status(status));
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
        sched_fail(failure_main_returns_status(status));
    run_exit_functions();
    sim_main_returned();
    if (any_goroutine_lives())
        return;
    sched_point(OP_EXIT, nullptr);
    sim_finish();
}

EXPORT void WRAP(exit)(int status) {
    process_exit(status, CALLER);
}

EXPORT void WRAP(_exit)(int status) {
    end_process(status, CALLER);
}

SAME_AS(_Exit, _exit);

EXPORT void WRAP(quick_exit)(int status) {
    run_list(&on_quick_exit);
    end_process(status, CALLER);
}

[[gnu::format(printf, 2, 0)]] static void complain(int error, const char *format,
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

EXPORT __attribute__((format(printf, 3, 4))) void WRAP(error)(int status, int number,
                                                              const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(number, format, arguments);
    va_end(arguments);
    if (status != 0)
        process_exit(status, CALLER);
}

EXPORT void WRAP(abort)(void) {
    sched_fail(failure_abort_called());
}

EXPORT void WRAP(__assert_fail)(const char *condition) {
    sched_fail(failure_assertion(condition));
}
