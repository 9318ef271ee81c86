// A server counts on select to reach a waiting heartbeat within twenty requests. Select promises no
// such thing: it can pick the requests twenty times over.
// Kind: select's choice
// Verdict: wrong
#include <assert.h>

#include "go.h"

enum { REQUESTS = 24, PATIENCE = 20 };

static chan(int) requests;
static chan(Token) heartbeats;

static void serve(void *) {
    for (int served = 0;; served++) {
        assert(served < PATIENCE);
#ifdef FIXED
        if (chan_select(on_recv(heartbeats, nullptr), on_default) == 0)
            return;
#endif
        if (chan_select(on_recv(requests, nullptr), on_recv(heartbeats, nullptr)) == 1)
            return;
    }
}

int main(void) {
    requests = chan_make(int, REQUESTS);
    heartbeats = chan_make(Token, 1);
    chan_send(heartbeats, (Token){});
    go(serve, nullptr);
    for (int i = 0; i < REQUESTS; i++)
        chan_send(requests, i);
}
