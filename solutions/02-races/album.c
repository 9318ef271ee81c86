// Step 1: a goroutine for each photo.
#include "races.h"

static WaitGroup running;
static Mutex mu; // guards `total` while the goroutines run
static int total;

static void shrink(int *photo) {
    int size = make_thumbnail(*photo);
    mutex_lock(&mu);
    total += size;
    mutex_unlock(&mu);
    wg_done(&running);
}

int shrink_album(int count) {
    total = 0;
    for (int i = 0; i < count; i++) {
        wg_add(&running, 1);
        go_copy(shrink, i);
    }
    wg_wait(&running);
    return total;
}
