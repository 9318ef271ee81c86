// stop holds the lock while it hands the loop a stop request. The loop takes that lock on every
// eighth tick, and the stop comes at the instant of the eightieth.
// Kind: channel with lock, late in a long run
// Verdict: deadlock
#include "go.h"

enum { FLUSH_EVERY = 8, TICKS = 80 };

static Mutex mu;
static int flushes;
static bool running = true;
static chan(Token) stop;

static void loop(void *) {
    Ticker *ticker = ticker_new(MILLISECOND);
    for (int tick = 1; chan_select(on_recv(ticker->c, nullptr), on_recv(stop, nullptr)) == 0;
         tick++) {
        if (tick % FLUSH_EVERY == 0) {
            mutex_lock(&mu);
            flushes += running;
            mutex_unlock(&mu);
        }
    }
    ticker_free(ticker);
}

int main(void) {
    stop = chan_make(Token, 0);
    go(loop, nullptr);
    time_sleep(TICKS * MILLISECOND);
    mutex_lock(&mu);
    running = false;
#ifdef FIXED
    mutex_unlock(&mu);
    chan_send(stop, (Token){});
#else
    chan_send(stop, (Token){});
    mutex_unlock(&mu);
#endif
}
