// A report holds the read lock while it waits for a helper that also reads. A compaction, which
// comes after a long scan, asks for the write lock between the two.
// Kind: read-write-read
// Verdict: deadlock
#include <assert.h>
#include <stdatomic.h>

#include "go.h"

enum { SCANNED = 30 };

static RWMutex rw;
static int rows = 10;
static atomic_int scanned;
static chan(int) counts;
static WaitGroup wg;

static void count_rows(void *) {
    rwmutex_rlock(&rw);
    int count = rows;
    rwmutex_runlock(&rw);
    chan_send(counts, count);
}

static void compact(void *) {
    for (int i = 0; i < SCANNED; i++)
        atomic_fetch_add(&scanned, 1);
    rwmutex_lock(&rw);
    rows /= 2;
    rwmutex_unlock(&rw);
    wg_done(&wg);
}

int main(void) {
    counts = chan_make(int, 0);
    wg_add(&wg, 1);
    go(compact, nullptr);
    rwmutex_rlock(&rw);
    int most = rows;
    go(count_rows, nullptr);
    int count = 0;
#ifdef FIXED
    rwmutex_runlock(&rw);
    chan_recv(counts, &count);
#else
    chan_recv(counts, &count);
    rwmutex_runlock(&rw);
#endif
    assert(count <= most);
    wg_wait(&wg);
}
