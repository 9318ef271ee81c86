// Step 1: a latch.
#include "latch.h"

#include <pthread.h>
#include <stdlib.h>

#include "todo.h"

struct Latch {
    int count;
    // TODO: add what guards the count, and what threads wait on.
};

Latch *latch_new(int count) {
    todo("make a latch");
}

void latch_count_down(Latch *latch) {
    todo("count down, and open the latch at zero");
}

void latch_wait(Latch *latch) {
    todo("wait until the latch is open");
}

void latch_free(Latch *latch) {
    todo("free the latch");
}
