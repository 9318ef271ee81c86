// Each page's goroutine adds itself to the WaitGroup. The count reaches zero early only if a child
// does not start until all of its parent's slow work is over.
// Kind: WaitGroup misuse
// Verdict: wrong
#include <assert.h>
#include <stdatomic.h>

#include "go.h"

enum { DEPTH = 3, CHUNKS = 22 };

static WaitGroup wg;
static atomic_int chunks_read;

static void crawl(int *depth) {
#ifndef FIXED
    if (*depth > 1)
        wg_add(&wg, 1);
#endif
    if (*depth < DEPTH) {
#ifdef FIXED
        wg_add(&wg, 1);
#endif
        go_copy(crawl, *depth + 1);
    }
    for (int i = 0; i < CHUNKS; i++)
        atomic_fetch_add(&chunks_read, 1);
    wg_done(&wg);
}

int main(void) {
    wg_add(&wg, 1);
    go_copy(crawl, 1);
    wg_wait(&wg);
    assert(atomic_load(&chunks_read) == DEPTH * CHUNKS);
}
