// The owner of a work-stealing deque takes its last task without racing the thief for it. Both run
// it if the thief read the bottom before the owner lowered it, and swaps after the owner's look.
// Kind: atomicity violation, depth 3
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { TASKS = 24, STEALS = 3 };

static atomic_int top, bottom = TASKS, runs[TASKS];

static void run(int task) {
    int before = atomic_fetch_add(&runs[task], 1);
    assert(before == 0);
}

static bool pop(void) {
    int last = atomic_fetch_sub(&bottom, 1) - 1;
    int first = atomic_load(&top);
    if (first > last)
        return false;
#ifdef FIXED
    if (first == last && !atomic_compare_exchange_strong(&top, &first, first + 1))
        return false;
#endif
    run(last);
    return true;
}

static void *steal(void *) {
    for (int i = 0; i < STEALS; i++) {
        int first = atomic_load(&top);
        if (first < atomic_load(&bottom) && atomic_compare_exchange_strong(&top, &first, first + 1))
            run(first);
    }
    return nullptr;
}

int main(void) {
    pthread_t thief;
    pthread_create(&thief, nullptr, steal, nullptr);
    while (pop()) {
    }
    pthread_join(thief, nullptr);
}
