// Step 4: the limit as an object, for any function and any number of callers.
#include <stdlib.h>

#include "limiter.h"
#include "todo.h"

struct Limiter {
    // TODO: the slots, and a way to wait for the functions that are running.
};

Limiter *limiter_new(int limit) {
    // TODO
    todo("make a limiter with `limit` free slots");
}

void limiter_go(Limiter *l, Work *work, void *argument) {
    // TODO
    todo("wait for a slot, and start a goroutine that calls work and gives the slot back");
}

bool limiter_try_go(Limiter *l, Work *work, void *argument) {
    // TODO
    todo("start work if a slot is free at this moment, and say whether one was");
}

void limiter_wait(Limiter *l) {
    // TODO
    todo("wait until every function has returned");
}

void limiter_free(Limiter *l) {
    // TODO
    todo("wait for the functions, and free the limiter and all that it holds");
}
