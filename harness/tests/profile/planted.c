// A program with a hot function, a goroutine leak and a heap that has grown. It writes its profiles
// to the current folder, prints its port, and then spins in that function until it is killed.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "gopprof.h"

#define APART [[gnu::noinline]]

static void *volatile kept;

// It touches no memory while it counts, so it is as hot under the race detector.
APART static void hot_spot(int rounds) {
    for (int i = 0; i < rounds; i++)
        __asm__ volatile(".rept 200\nnop\n.endr"); // HOT
}

APART static void warm_spot(int rounds) {
    for (int i = 0; i < rounds; i++)
        __asm__ volatile(".rept 20\nnop\n.endr");
}

APART static void handle_request(void) {
    hot_spot(100000);
    warm_spot(100000);
}

APART static void leak(chan(int) nobody_sends) {
    chan_recv(nobody_sends, nullptr); // LEAK
}

APART static void idle(chan(int) nobody_sends) {
    chan_recv(nobody_sends, (int[1]){0});
}

APART static void grow(void) {
    for (int i = 0; i < 4096; i++)
        kept = malloc(8192); // GROW
}

APART static void churn(void) {
    for (int i = 0; i < 16384; i++)
        free(kept = malloc(8192)); // CHURN
}

int main(void) {
    chan(int) nobody_sends = chan_make(int, 0);
    for (int i = 0; i < 3; i++)
        go(idle, nobody_sends);
    for (int i = 0; i < 40; i++)
        go(leak, nobody_sends);
    grow();
    churn();

    assert(pprof_start_cpu("profile.prof") == 0);
    for (clock_t began = clock(); clock() - began < CLOCKS_PER_SEC / 2;)
        handle_request();
    assert(pprof_stop_cpu() == 0);
    assert(pprof_write_goroutines("goroutine.prof") == 0);
    assert(pprof_write_heap("heap.prof") == 0);

    printf("%d\n", pprof_serve(":0"));
    fflush(stdout);
    for (;;)
        handle_request();
}
