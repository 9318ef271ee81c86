// Each goroutine has its own element of an array, for its argument and its result.
#include <stdlib.h>

#include "races.h"

static WaitGroup running;

static void shrink(int *slot) {
    *slot = make_thumbnail(*slot);
    wg_done(&running);
}

int shrink_album(int count) {
    int *slots = calloc(count + 1, sizeof *slots);
    wg_add(&running, count);
    for (int i = 0; i < count; i++) {
        slots[i] = i;
        go(shrink, &slots[i]);
    }
    wg_wait(&running);
    int total = 0;
    for (int i = 0; i < count; i++)
        total += slots[i];
    free(slots);
    return total;
}
