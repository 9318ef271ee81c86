// Each of sixty workers counts itself out and then reads the count again to see if it was the last.
// Two of them can both read zero.
// Kind: double close, in a crowd
// Verdict: panic
#include <assert.h>
#include <stdatomic.h>

#include "go.h"

enum { WORKERS = 60 };

static atomic_int running = WORKERS;
static chan(int) results;

static void work(int *id) {
    chan_send(results, *id);
#ifdef FIXED
    bool last = atomic_fetch_sub(&running, 1) == 1;
#else
    atomic_fetch_sub(&running, 1);
    bool last = atomic_load(&running) == 0;
#endif
    if (last)
        chan_close(results);
}

int main(void) {
    results = chan_make(int, 0);
    for (int i = 0; i < WORKERS; i++)
        go_copy(work, i);
    int count = 0;
    while (chan_recv(results, nullptr))
        count++;
    assert(count == WORKERS);
}
