#include "go.h"

int main(void) {
    WaitGroup wg = {};
    wg_add(&wg, 2);
    wg_done(&wg);
    wg_wait(&wg);
}
