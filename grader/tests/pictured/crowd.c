// Fifty workers pass through a gate, ROUNDS times each. Two of them then race.
#include "go.h"

#ifndef ROUNDS
#define ROUNDS 1
#endif

static WaitGroup wg;
static chan(int) gate;
static int last;

static void worker(const int *id) {
    for (int round = 0; round < ROUNDS; round++) {
        chan_send(gate, *id);
        time_sleep(MILLISECOND);
        chan_recv(gate, nullptr);
    }
    if (*id >= 49)
        last = *id;
    wg_done(&wg);
}

int main(void) {
    gate = chan_make(int, 8);
    wg_add(&wg, 50);
    for (int id = 1; id <= 50; id++)
        go_copy(worker, id);
    wg_wait(&wg);
}
