// describe holds the read lock and calls a getter that takes it again. A writer that arrives
// between the two waits for the first and blocks the second.
// Kind: read-write-read
// Verdict: deadlock
#include <assert.h>

#include "go.h"

static RWMutex rw;
static int version;
static WaitGroup wg;

static int get_version(void) {
    rwmutex_rlock(&rw);
    int seen = version;
    rwmutex_runlock(&rw);
    return seen;
}

static void describe(void) {
    rwmutex_rlock(&rw);
#ifdef FIXED
    int seen = version;
#else
    int seen = get_version();
#endif
    assert(seen <= 1);
    rwmutex_runlock(&rw);
}

static void serve(void *) {
    for (int i = 0; i < 15; i++)
        get_version();
    describe();
    wg_done(&wg);
}

static void reload(void *) {
    rwmutex_lock(&rw);
    version++;
    rwmutex_unlock(&rw);
    wg_done(&wg);
}

int main(void) {
    wg_add(&wg, 3);
    go(serve, nullptr);
    go(serve, nullptr);
    go(reload, nullptr);
    wg_wait(&wg);
}
