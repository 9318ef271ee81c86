// Step 4: a send that does not wait, and receives that wait only so long.
#include "goroutines.h"

bool offer(chan(int) quotes, int price) {
    return chan_select(on_send(quotes, price), on_default) == 0;
}

int collect(chan(int) quotes, int *prices, int wanted, int64_t timeout) {
    Timer *deadline = timer_new(timeout); // one for the whole call, not one for each price
    int count = 0;
    while (count < wanted) {
        int price;
        bool open;
        int ran = chan_select(on_recv_ok(quotes, &price, &open), on_recv(deadline->c, nullptr));
        if (ran == 1 || !open)
            break;
        prices[count++] = price;
    }
    timer_free(deadline);
    return count;
}
