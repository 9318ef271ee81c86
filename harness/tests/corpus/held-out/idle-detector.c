// A pool is called finished when its queue is seen empty, nobody is seen busy, and the queue is
// seen empty again. A worker that takes a task is not yet busy; one task makes the next.
// Kind: atomicity violation, depth 3
// Verdict: wrong
#include <assert.h>
#include <stdatomic.h>

#include "go.h"

enum { WORKERS = 3, CHAIN = 6, EFFORT = 4 };

static chan(int) tasks;
static atomic_int busy, unfinished = 1, finished, effort;

static void work(void *) {
    for (int task; chan_recv(tasks, &task);) {
        atomic_fetch_add(&busy, 1);
        for (int i = 0; i < EFFORT; i++)
            atomic_fetch_add(&effort, 1);
        if (task < CHAIN) {
            atomic_fetch_add(&unfinished, 1);
            chan_send(tasks, task + 1);
        }
        atomic_fetch_add(&finished, 1);
        atomic_fetch_sub(&unfinished, 1);
        atomic_fetch_sub(&busy, 1);
    }
}

static bool pool_is_finished(void) {
#ifdef FIXED
    return atomic_load(&unfinished) == 0;
#else
    return atomic_load(&finished) >= CHAIN - 1 && chan_len(tasks) == 0 && atomic_load(&busy) == 0 &&
           chan_len(tasks) == 0;
#endif
}

int main(void) {
    tasks = chan_make(int, CHAIN);
    chan_send(tasks, 1);
    for (int i = 0; i < WORKERS; i++)
        go(work, nullptr);
    while (!pool_is_finished())
        go_yield();
    assert(atomic_load(&finished) == CHAIN);
    chan_close(tasks);
}
