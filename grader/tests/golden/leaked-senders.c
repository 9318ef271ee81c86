#include "go.h"

static void offer(chan(int) results) {
    chan_send(results, 1);
}

int main(void) {
    chan(int) results = chan_make(int, 0);
    go(offer, results);
    go(offer, results);
}
