// Events are sent under the lock that their consumer also takes. That holds until the buffer is
// full just when the consumer, on its tenth event, wants the lock.
// Kind: channel with lock
// Verdict: deadlock
#include <assert.h>

#include "go.h"

enum { EVENTS = 24, BUFFER = 12, REPORT_AT = 9 };

static Mutex mu;
static int emitted;
static chan(int) events;

static void produce(void *) {
    for (int i = 0; i < EVENTS; i++) {
        mutex_lock(&mu);
        int number = emitted++;
#ifdef FIXED
        mutex_unlock(&mu);
        chan_send(events, number);
#else
        chan_send(events, number);
        mutex_unlock(&mu);
#endif
    }
    chan_close(events);
}

int main(void) {
    events = chan_make(int, BUFFER);
    go(produce, nullptr);
    for (int number; chan_recv(events, &number);) {
        if (number == REPORT_AT) {
            mutex_lock(&mu);
            assert(emitted > number);
            mutex_unlock(&mu);
        }
    }
}
