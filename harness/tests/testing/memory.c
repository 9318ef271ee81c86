// memory_in_use and expect_steady_memory.
#include <stdlib.h>

#include "gotest.h"

static void *kept[2000];

static void nothing(void *unused) {}

TEST(memory_in_use_counts_what_is_not_freed, "pass") {
    task_wait(task_start(nothing, nullptr));
    expect_eq(memory_in_use(), 0, "at first, in every schedule; a task is the harness's");
    kept[0] = malloc(100);
    expect_eq(memory_in_use(), 100, "after malloc");
    kept[0] = realloc(kept[0], 30);
    expect_eq(memory_in_use(), 30, "after realloc");
    chan(int) c = chan_make(int, 1000);
    int64_t with_channel = memory_in_use();
    expect_ge(with_channel, 30 + 1000 * sizeof(int), "with a channel");
    Timer *timer = timer_new(SECOND);
    expect_ge(memory_in_use(), with_channel + 1, "with a timer");
    timer_free(timer);
    chan_release(c);
    expect_eq(memory_in_use(), 30, "after freeing those");
}

static void keep_eight_bytes(int number) {
    kept[number] = malloc(8);
}

TEST(a_small_hoard_is_seen, "wrong: actual=8008", .schedules = 1) {
    expect_steady_memory(keep_eight_bytes, "rounds");
}

static void fill_a_cache(int number) {
    free(kept[number % 400]);
    kept[number % 400] = malloc(1000);
}

TEST(a_cache_is_steady, "pass", .schedules = 1) {
    expect_steady_memory(fill_a_cache, "rounds");
}

static void free_in_batches(int number) {
    kept[number % 450] = malloc(1000);
    for (int i = 0; number % 450 == 449 && i < 450; i++)
        free(kept[i]);
}

TEST(freeing_in_batches_is_steady, "pass", .schedules = 1) {
    expect_steady_memory(free_in_batches, "rounds");
}
