// A dispatcher hands over each urgent job before it counts it. Earlier jobs keep the count above
// zero, unless all ten of them and the urgent one are done in that gap.
// Kind: WaitGroup misuse
// Verdict: panic
#include <stdatomic.h>

#include "go.h"

enum { WORKERS = 3, ORDINARY = 10, STAGES = 3 };

static chan(int) jobs;
static WaitGroup pending;
static atomic_int stages_done;

static void work(void *) {
    while (chan_recv(jobs, nullptr)) {
        for (int i = 0; i < STAGES; i++)
            atomic_fetch_add(&stages_done, 1);
        wg_done(&pending);
    }
}

int main(void) {
    jobs = chan_make(int, ORDINARY + 1);
    for (int i = 0; i < WORKERS; i++)
        go(work, nullptr);
    wg_add(&pending, ORDINARY);
    for (int i = 0; i < ORDINARY; i++)
        chan_send(jobs, i);
#ifdef FIXED
    wg_add(&pending, 1);
    chan_send(jobs, ORDINARY);
#else
    chan_send(jobs, ORDINARY);
    wg_add(&pending, 1);
#endif
    wg_wait(&pending);
    chan_close(jobs);
}
