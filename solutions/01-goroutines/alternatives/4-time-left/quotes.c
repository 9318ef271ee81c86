// Each receive has a timer of its own, set to the time that is left.
#include "goroutines.h"

bool offer(chan(int) quotes, int price) {
    switch (chan_select(on_default, on_send(quotes, price))) {
    case 0:
        return false;
    default:
        return true;
    }
}

static bool receive_by(chan(int) quotes, int *price, int64_t deadline) {
    Timer *t = timer_new(deadline - time_now());
    defer(timer_free, t);
    bool ok = false;
    chan_select(on_recv(t->c, nullptr), on_recv_ok(quotes, price, &ok));
    return ok;
}

int collect(chan(int) quotes, int *prices, int wanted, int64_t timeout) {
    int64_t deadline = time_now() + timeout;
    int count = 0;
    while (count < wanted && receive_by(quotes, &prices[count], deadline))
        count++;
    return count;
}
