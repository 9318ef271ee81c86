// Workloads for the live scheduler. go/ has the same programs, under the same names.
#pragma once

#include "go.h"

// Does `count` operations, and panics if their result is wrong.
#define WORKLOAD(name) [[gnu::visibility("default")]] void workload_##name(long count)

static inline void check(long actual, long expected) {
    if (actual != expected)
        panic("the result is %ld, and should be %ld", actual, expected);
}

// Runs fn(count / copies) in that many goroutines, and waits for them.
void in_parallel(int copies, void (*fn)(long), long count);
