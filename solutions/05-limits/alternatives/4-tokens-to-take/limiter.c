// Each slot is a record, and the free ones wait in a channel. A call is counted before it has one.
#include <stdlib.h>

#include "limiter.h"

typedef struct {
    Limiter *limiter;
    Work *work;
    void *argument;
} Slot;

struct Limiter {
    chan(Slot *) vacant;
    WaitGroup unfinished;
    Slot slots[];
};

static void run(Slot *slot) {
    Limiter *l = slot->limiter;
    slot->work(slot->argument);
    chan_send(l->vacant, slot);
    wg_done(&l->unfinished);
}

Limiter *limiter_new(int limit) {
    Limiter *l = calloc(1, sizeof *l + limit * sizeof(Slot));
    l->vacant = chan_make(Slot *, limit);
    for (int i = 0; i < limit; i++)
        chan_send(l->vacant, &l->slots[i]);
    return l;
}

void limiter_go(Limiter *l, Work *work, void *argument) {
    wg_add(&l->unfinished, 1);
    Slot *slot;
    chan_recv(l->vacant, &slot);
    *slot = (Slot){l, work, argument};
    go(run, slot);
}

bool limiter_try_go(Limiter *l, Work *work, void *argument) {
    wg_add(&l->unfinished, 1);
    Slot *slot;
    if (chan_select(on_recv(l->vacant, &slot), on_default) == 1) {
        wg_done(&l->unfinished);
        return false;
    }
    *slot = (Slot){l, work, argument};
    go(run, slot);
    return true;
}

void limiter_wait(Limiter *l) {
    wg_wait(&l->unfinished);
}

void limiter_free(Limiter *l) {
    wg_wait(&l->unfinished);
    chan_release(l->vacant);
    free(l);
}
