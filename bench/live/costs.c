// What goroutines cost when they do nothing, or get in the way. Each prints its figure.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"
#include "gonet.h"

static long kilobytes(const char *field) {
    char text[8192] = "";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status || fread(text, 1, sizeof text - 1, status) == 0)
        panic("cannot read /proc/self/status");
    fclose(status);
    return strtol(strstr(text, field) + strlen(field), nullptr, 10);
}

static long bytes_in_use(void) {
    return 1024 * (kilobytes("VmRSS:") + kilobytes("VmPTE:"));
}

static WaitGroup started;

static void block(chan(Token) *never) {
    wg_done(&started);
    chan_recv(*never, nullptr);
}

// Bytes for each blocked goroutine, page tables included.
WORKLOAD(blocked) {
    long before = bytes_in_use();
    chan(Token) never = chan_make(Token, 0);
    wg_add(&started, (int)count);
    for (long i = 0; i < count; i++)
        go_copy(block, never);
    wg_wait(&started);
    printf("%ld\n", (bytes_in_use() - before) / count);
}

static void accept_one(Socket *listener) {
    tcp_accept(listener);
}

// Percent of a core for a server with no clients, whose main goroutine wakes ten times a second.
WORKLOAD(idle) {
    go(accept_one, tcp_listen("127.0.0.1:0"));
    clock_t before = clock();
    for (long i = 0; i < 10 * count; i++)
        time_sleep(100 * MILLISECOND);
    printf("%f\n", 100.0 * (double)(clock() - before) / CLOCKS_PER_SEC / (double)count);
}

// The most milliseconds by which a sleep of one overran, with `count` nuisances started in turn.
static void worst_delay(void (*nuisance)(void *), long count, int sleeps) {
    int64_t worst = 0;
    for (long i = 0; i < count * sleeps; i++) {
        if (i % sleeps == 0)
            go(nuisance, nullptr);
        int64_t due = time_now() + MILLISECOND;
        time_sleep(MILLISECOND);
        int64_t late = time_now() - due;
        worst = late > worst ? late : worst;
    }
    printf("%f\n", (double)worst / MILLISECOND);
}

static void spin(void *) {
    for (volatile long i = 0;; i++) {
    }
}

WORKLOAD(spinning) {
    worst_delay(spin, 1, (int)count);
}

static void read_for_ever(void *) {
    int ends[2];
    char byte;
    if (pipe(ends) == 0)
        (void)!read(ends[0], &byte, 1);
}

WORKLOAD(reading) {
    worst_delay(read_for_ever, count, 5);
}
