// How much memory is in use, and whether that grows with the work done.
#include "gotest.h"
#include "sim/heap.h"

constexpr int WATCHED = 500;
constexpr int BETWEEN = 1000;
constexpr int SLACK = 4096;

int64_t memory_in_use(void) {
    sched_point(OP_MOCK, nullptr);
    sched_touch(nullptr); // any step may allocate
    return (int64_t)heap_in_use();
}

// The most of the first rounds is set against the least of the last. That leaves room for a pool or
// a table that takes a while to reach its size, and for memory that is freed in batches.
void expect_steady_memory(void (*round)(int number), const char *rounds) {
    int64_t early = 0;
    int64_t late = INT64_MAX;
    for (int number = 0; number < WATCHED + BETWEEN + WATCHED; number++) {
        round(number);
        expect(wait_blocked(), "a goroutine spins: one that has to wait must block");
        int64_t now = memory_in_use();
        if (number < WATCHED && now > early)
            early = now;
        if (number >= WATCHED + BETWEEN && now < late)
            late = now;
    }
    doing("looking at the memory in use after many %s, each begun when the last was over", rounds);
    expect_le(late - early, SLACK,
              "bytes by which the memory in use grew over %d %s (is something kept for each?)",
              BETWEEN, rounds);
}
