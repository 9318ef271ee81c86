// After five hundred records, a stage says that it is done and only then writes its trailer. main
// has ten things to tidy up before it checks.
// Kind: order violation, late in a long run
// Verdict: wrong
#include <assert.h>
#include <stdatomic.h>

#include "go.h"

enum { RECORDS = 500 };

static chan(int) records;
static chan(Token) done;
static atomic_int trailer, tidied;

static void write_out(void *) {
    int count = 0;
    while (chan_recv(records, nullptr))
        count++;
#ifdef FIXED
    atomic_store(&trailer, count);
    chan_close(done);
#else
    chan_close(done);
    atomic_store(&trailer, count);
#endif
}

int main(void) {
    records = chan_make(int, 4);
    done = chan_make(Token, 0);
    go(write_out, nullptr);
    for (int i = 0; i < RECORDS; i++)
        chan_send(records, i);
    chan_close(records);
    chan_recv(done, nullptr);
    for (int i = 0; i < 10; i++)
        atomic_fetch_add(&tidied, 1);
    assert(atomic_load(&trailer) == RECORDS);
}
