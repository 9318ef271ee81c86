// go, yield, defer, dump and panic.
#include <stdarg.h>
#include <stdio.h>

#include "core/scheduler.h"
#include "go.h"

void chanlab_go(void (*fn)(void *), void *argument) {
    if (!fn)
        sched_fail(failure_go_of_nil());
    sched_spawn(fn, argument, -1, CALLER);
}

void chanlab_go_copy(void (*fn)(void *), const void *value, size_t size) {
    if (!fn)
        sched_fail(failure_go_of_nil());
    sched_spawn(fn, value, (long)size, CALLER);
}

void chanlab_run_deferred(struct chanlab_deferred *deferred) {
    deferred->fn(deferred->argument); // a tail call, so that fn sees the program as its caller
}

void go_yield(void) {
    sched_give_way();
}

void go_dump(void) {
    sched_dump();
}

void panic(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sched_fail(failure_panic(message));
}
