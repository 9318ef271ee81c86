// Step 4: the limit as an object, for any function and any number of callers.
#include <stdlib.h>

#include "limiter.h"

struct Limiter {
    chan(Token) slots; // holds a token for each function that is running
    WaitGroup unfinished;
};

typedef struct {
    Limiter *limiter;
    Work *work;
    void *argument;
} Call;

static void run(Call *call) {
    call->work(call->argument);
    chan_recv(call->limiter->slots, nullptr);
    wg_done(&call->limiter->unfinished); // last, because the limiter may be freed at once
}

// The caller has taken a slot, which passes to the new goroutine.
static void start(Limiter *l, Work *work, void *argument) {
    wg_add(&l->unfinished, 1);
    go_copy(run, (Call){l, work, argument});
}

Limiter *limiter_new(int limit) {
    Limiter *l = calloc(1, sizeof *l);
    l->slots = chan_make(Token, limit);
    return l;
}

void limiter_go(Limiter *l, Work *work, void *argument) {
    chan_send(l->slots, (Token){});
    start(l, work, argument);
}

bool limiter_try_go(Limiter *l, Work *work, void *argument) {
    if (chan_select(on_send(l->slots, (Token){}), on_default) != 0)
        return false;
    start(l, work, argument);
    return true;
}

void limiter_wait(Limiter *l) {
    wg_wait(&l->unfinished);
}

void limiter_free(Limiter *l) {
    limiter_wait(l);
    chan_release(l->slots);
    free(l);
}
