// Each of twenty-five requests gets a deadline goroutine that marks "the current request" as timed
// out. Only the twentieth ends at the instant of its deadline, and its mark can hit the next one.
// Kind: timer tie, late in a long run
// Verdict: wrong
#include <assert.h>
#include <stdatomic.h>

#include "go.h"

enum { REQUESTS = 25, SLOW = 19, CLEAN_UP = 12 };

static atomic_int current, timed_out = -1, cleaned;
static WaitGroup wg;

static void deadline(int *request) {
    time_sleep(10 * SECOND);
    if (atomic_load(&current) == *request) {
#ifdef FIXED
        atomic_store(&timed_out, *request);
#else
        atomic_store(&timed_out, atomic_load(&current));
#endif
    }
    wg_done(&wg);
}

int main(void) {
    for (int request = 0; request < REQUESTS; request++) {
        atomic_store(&current, request);
        wg_add(&wg, 1);
        go_copy(deadline, request);
        time_sleep((request == SLOW ? 10 : 1) * SECOND);
        assert(request == SLOW || atomic_load(&timed_out) != request);
        for (int i = 0; i < CLEAN_UP; i++)
            atomic_fetch_add(&cleaned, 1);
    }
    atomic_store(&current, REQUESTS);
    wg_wait(&wg);
}
