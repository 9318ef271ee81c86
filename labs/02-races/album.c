// Step 1: a goroutine for each photo.
// TODO: this file has two data races. Run the check, read its report, and fix what it shows you.
#include "races.h"

static WaitGroup running;
static int total;

static void shrink(int *photo) {
    int size = make_thumbnail(*photo);
    total += size;
    wg_done(&running);
}

int shrink_album(int count) {
    total = 0;
    for (int i = 0; i < count; i++) {
        wg_add(&running, 1);
        go(shrink, &i);
    }
    wg_wait(&running);
    return total;
}
