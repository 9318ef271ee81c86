// A query answers on an unbuffered channel at the very instant that its caller times out, after
// the caller's last look for a late answer.
// Kind: abandoned sender
// Verdict: leak
#include "go.h"

static chan(int) answer;

static void query(void *) {
    time_sleep(10 * MILLISECOND);
    chan_send(answer, 42);
}

int main(void) {
#ifdef FIXED
    answer = chan_make(int, 1);
#else
    answer = chan_make(int, 0);
#endif
    go(query, nullptr);
    Timer *timeout = timer_new(10 * MILLISECOND);
    if (chan_select(on_recv(answer, nullptr), on_recv(timeout->c, nullptr)) == 1)
        chan_select(on_recv(answer, nullptr), on_default);
    timer_free(timeout);
}
