// gotest.h: each expectation both ways, the words of its failure, and the options of TEST.
#include <stdio.h>
#include <stdlib.h>

#include "gotest.h"
#include "todo.h"

TEST(true_expectations_pass, "pass") {
    int calls = 0;
    expect(++calls == 1, "expect");
    expect_eq(++calls, 2, "eq");
    expect_le(++calls, 3, "le");
    expect_ge(++calls, 4, "ge");
    expect_time(++calls, 5, "time");
    expect_time_le(SECOND, SECOND, "time_le");
    expect_time_ge(SECOND, SECOND, "time_ge");
    expect_str("a", "a", "str");
    expect_str(nullptr, nullptr, "no str");
    expect_ints((int[]){1, 2}, 2, (int[]){1, 2}, 2, "ints");
    expect_ints(nullptr, 0, nullptr, 0, "no ints");
    expect_eq(calls, 5, "each argument is evaluated once");
}

TEST(fail_formats, "wrong: message=3 of 100% %s") {
    fail("%d of %s", 3, "100% %s");
}

TEST(expect_false, "wrong: message=item 2") {
    expect(false, "item %d", 2);
}

TEST(eq, "wrong: sum | expected=4294967297 | actual=1") {
    expect_eq(1, (INT64_C(1) << 32) + 1, "sum");
}

TEST(le, "wrong: expected=at most -2 | actual=-1") {
    expect_le(-1, -2, "size");
}

TEST(ge, "wrong: expected=at least 2 | actual=1") {
    expect_ge(1, 2, "size");
}

TEST(time, "wrong: expected=1.5s | actual=1.500000001s") {
    expect_time(1500 * MILLISECOND + 1, 1500 * MILLISECOND, "wait");
}

TEST(time_le, "wrong: expected=at most 0s | actual=20ms") {
    expect_time_le(20 * MILLISECOND, 0, "wait");
}

TEST(time_ge, "wrong: expected=at least 2.5us | actual=999ns") {
    expect_time_ge(999, 2500, "wait");
}

TEST(times_that_differ_print_differently, "wrong: expected=3600s | actual=3600.000000001s") {
    expect_time(HOUR + 1, HOUR, "wait");
}

TEST(str, "wrong: expected=\"ab\" | actual=\"a\"") {
    expect_str("a", "ab", "name");
}

TEST(null_str, "wrong: expected=\"\" | actual=NULL") {
    expect_str(nullptr, "", "name");
}

TEST(long_strs_show_where_they_differ, "wrong: 007\" | 008\"") {
    char actual[1000];
    char expected[1000];
    snprintf(actual, sizeof actual, "%0900d", 7);
    snprintf(expected, sizeof expected, "%0900d", 8);
    expect_str(actual, expected, "text");
}

TEST(ints, "wrong: expected=[1 2 3] | actual=[1 2]") {
    expect_ints((int[]){1, 2}, 2, (int[]){1, 2, 3}, 3, "values");
}

TEST(long_ints_show_where_they_differ, "wrong: 0 7 0 | (100 values, shown from index 54)") {
    int actual[100] = {[60] = 7};
    int expected[100] = {0};
    expect_ints(actual, 100, expected, 100, "values");
}

TEST(doing_is_the_latest, "deadlock: waiting for reply 2") {
    doing("starting");
    doing("waiting for reply %d", 2);
    chan_recv(chan_make(int, 0), nullptr);
}

TEST(todo_says_what_to_write, "wrong: todo | task=the loop") {
    todo("the loop");
}

TEST(exit_is_refused, "forbidden: exit_in_test | status=0") {
    exit(0);
}

static void *kept;

TEST(unfreed_memory_passes_by_default, "pass") {
    kept = malloc(1);
    chan_make(int, 0);
}

TEST(must_free_memory, "leak: memory_not_freed", .must_free = true) {
    kept = malloc(1);
}

TEST(must_free_a_channel, "leak: channel_not_released", .must_free = true) {
    chan_make(int, 0);
}

TEST(must_free_a_timer, "leak: timer_not_freed", .must_free = true) {
    timer_stop(timer_new(SECOND));
}

static int zeroed, initialised = 5, constructed;

__attribute__((constructor)) static void construct(void) {
    constructed++;
}

TEST(each_schedule_starts_afresh, "pass") {
    static int local;
    int *block = calloc(1, sizeof *block);
    expect_eq(zeroed++ + local++ + (*block)++, 0, "zeroed memory");
    expect_eq(initialised++, 5, "an initialised global");
    expect_eq(constructed, 1, "runs of the constructor");
}
