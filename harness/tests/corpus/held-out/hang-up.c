// A connection is closed by whichever of its reader and its writer ends first, after a look at
// whether it is closed already. The reader has 4 frames to go and the writer 35.
// Kind: double close
// Verdict: panic
#include <stdatomic.h>

#include "go.h"

static chan(Token) closed;
static atomic_int frames;
static WaitGroup wg;

static void close_connection(void *) {
    if (chan_select(on_recv(closed, nullptr), on_default) == 1)
        chan_close(closed);
}

static void pump(int *count) {
    for (int i = 0; i < *count; i++)
        atomic_fetch_add(&frames, 1);
#ifdef FIXED
    static Once once;
    once_do(&once, close_connection, nullptr);
#else
    close_connection(nullptr);
#endif
    wg_done(&wg);
}

int main(void) {
    closed = chan_make(Token, 0);
    wg_add(&wg, 2);
    go_copy(pump, 4);
    go_copy(pump, 35);
    wg_wait(&wg);
}
