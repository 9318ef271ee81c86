// The size of a thread's stack, and the end of its locals at pthread_exit.
#include <limits.h>
#include <threads.h>

#include "case.h"

static pthread_t start_sized(size_t size, Body *body, intptr_t argument) {
    pthread_attr_t attributes;
    pthread_t thread;
    OK(pthread_attr_init(&attributes));
    OK(pthread_attr_setstacksize(&attributes, size));
    OK(pthread_create(&thread, &attributes, body, (void *)argument));
    OK(pthread_attr_destroy(&attributes));
    return thread;
}

static int last_of(const volatile char *bytes, size_t size) {
    return bytes[size - 1];
}

static void *use_kilobytes(void *count) {
    char bytes[(size_t)count << 10];
    memset(bytes, 1, sizeof bytes);
    sched_yield();
    return (void *)(intptr_t)last_of(bytes, sizeof bytes);
}

CASE(a_larger_stack, "pass") {
    pthread_t other = start_sized(16 << 20, use_kilobytes, 1);
    assert(join(start_sized(10 << 20, use_kilobytes, 9 << 10)) == 1 && join(other) == 1);
}

CASE(a_larger_stack_has_an_end, "memory: stack_overflow | kilobytes=10240") {
    join(start_sized(10 << 20, use_kilobytes, 11 << 10));
}

CASE(a_smaller_stack_may_be_nearly_filled, "pass") {
    assert(join(start_sized(256 << 10, use_kilobytes, 240)) == 1);
}

CASE(a_smaller_stack_has_an_end, "memory: stack_overflow | kilobytes=256") {
    join(start_sized(256 << 10, use_kilobytes, 260));
}

static void *recurse(void *depth) {
    return depth ? (char *)recurse((char *)depth - 1) + 1 : nullptr;
}

// Natively each call takes 48 bytes.
CASE(the_checks_do_not_use_up_the_stack, "pass") {
    assert(join(start_sized(256 << 10, recurse, 4800)) == 4800);
}

CASE(deep_recursion_on_a_small_stack, "memory: stack_overflow") {
    join(start_sized(256 << 10, recurse, 20000));
}

static void *print(void *) {
    printf("%.1f\n", 1.5);
    return nullptr;
}

CASE(the_smallest_stack, "pass: 1.5") {
    join(start_sized(PTHREAD_STACK_MIN, print, 0));
}

SIMULATED(the_size_belongs_to_one_thread, "pass") {
    pthread_t small = start_sized(128 << 10, use_kilobytes, 1);
    use_kilobytes((void *)200);
    assert(join(start(use_kilobytes, 200)) == 1 && join(small) == 1);
}

SIMULATED(late_threads_get_the_usual_size, "pass") {
    for (int i = 0; i < 520; i++)
        join(start(recurse, 0));
    assert(join(start(use_kilobytes, 1024)) == 1);
}

static void *exit_with_a_local(void *) {
    int answer = 42;
    pthread_exit(&answer);
}

CASE(a_result_in_a_local, "memory: use_after_exit | variable=answer") {
    assert(*(int *)join(start(exit_with_a_local, 0)) == 42);
}

static void *exit_with_a_large_local(void *) {
    char text[100000] = "42";
    pthread_exit(text);
}

CASE(a_result_in_a_large_local, "memory: use_after_exit | variable=text") {
    assert(*(char *)join(start(exit_with_a_large_local, 0)) == '4');
}

static void *read_number(void *number) {
    assert(*(int *)number == 7);
    return nullptr;
}

CASE(main_exits_under_its_threads, "memory: use_after_exit | variable=number") {
    int number = 7;
    start(read_number, (intptr_t)&number);
    thrd_exit(0);
}

static void *lend_and_exit(void *) {
    int number = 7;
    int *copy = malloc(sizeof *copy);
    join(start(read_number, (intptr_t)&number));
    *copy = number;
    pthread_exit(copy);
}

static void *pass_on(void *pointer) {
    pthread_exit(pointer);
}

CASE(other_memory_outlives_an_exit, "pass") {
    int number = 7;
    for (int i = 0; i < 2; i++) {
        int *copy = (int *)join(start(lend_and_exit, 0));
        read_number(copy);
        read_number((void *)join(start(pass_on, (intptr_t)&number)));
        free(copy);
    }
}
