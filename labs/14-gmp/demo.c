// Three scenes on your scheduler. The last two have one P and a real pipe, and can end only if that
// P is handed off, and if the monitor does both of its jobs.
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "gmp.h"

// ---- Stealing ----

constexpr int PROCS = 4, SLICES = 100, SLICE = 10000, PRIMES_TO_A_MILLION = 78498;

static G slices[SLICES];

// One G at a time runs on a P, so what belongs to a P needs no lock.
static struct {
    int turns, primes;
} per_proc[PROCS];

static bool is_prime(int n) {
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0)
            return false;
    return n > 1;
}

static Want count_slice(G *g) {
    int from = (int)(g - slices) * SLICE;
    for (int n = from; n < from + SLICE; n++)
        per_proc[g->proc].primes += is_prime(n);
    per_proc[g->proc].turns++;
    return WANT_EXIT;
}

static Want spawn_slices(G *g) {
    for (int i = 0; i < SLICES; i++) {
        slices[i].run = count_slice;
        gmp_spawn(g, &slices[i]);
    }
    return WANT_EXIT;
}

static bool show_stealing(void) {
    G parent = {.run = spawn_slices};
    gmp_start(PROCS);
    gmp_submit(&parent);
    gmp_stop();
    int primes = 0;
    printf("Stealing: %d Gs were spawned on P %d. The Ps ran", SLICES, parent.proc);
    for (int i = 0; i < PROCS; i++) {
        printf(" %d,", per_proc[i].turns);
        primes += per_proc[i].primes;
    }
    printf(" and found %d primes.\n", primes);
    return primes == PRIMES_TO_A_MILLION;
}

// ---- Hand-off ----

static int pipe_ends[2];
static atomic_char received;

static void send_byte(char byte) {
    if (write(pipe_ends[1], &byte, 1) != 1)
        panic("cannot write to the pipe");
}

static void receive_byte(void) {
    char byte;
    if (read(pipe_ends[0], &byte, 1) != 1)
        panic("cannot read from the pipe");
    received = byte;
}

static Want write_h(G *g) {
    send_byte('h');
    return WANT_EXIT;
}

static Want block_in_read(G *g) {
    static G writer = {.run = write_h};
    gmp_spawn(g, &writer);
    gmp_syscall(g);
    receive_byte();
    return WANT_EXIT;
}

static bool show_hand_off(void) {
    G reader = {.run = block_in_read};
    gmp_start(1);
    gmp_submit(&reader);
    gmp_stop();
    printf("Hand-off: a G blocked in read(), and got '%c' from the next G on its P.\n", received);
    return received == 'h';
}

// ---- The monitor ----

static _Atomic(G *) waiting_for_input;
static int preemptions;

static bool has_input(void) {
    return poll(&(struct pollfd){.fd = pipe_ends[0], .events = POLLIN}, 1, 0) == 1;
}

static G *poll_pipe(void) {
    return has_input() ? atomic_exchange(&waiting_for_input, nullptr) : nullptr;
}

static Want hog(G *g) {
    if (preemptions == 0)
        send_byte('m');
    while (received != 'm') {
        if (g->preempt) {
            preemptions++;
            return WANT_YIELD;
        }
    }
    return WANT_EXIT;
}

static Want park_for_input(G *g) {
    static G writer = {.run = hog};
    if (has_input()) {
        receive_byte();
        return WANT_EXIT;
    }
    waiting_for_input = g;
    gmp_spawn(g, &writer);
    return WANT_PARK;
}

static bool show_monitor(void) {
    G reader = {.run = park_for_input};
    int64_t began = time_now();
    gmp_start(1);
    gmp_start_monitor(poll_pipe);
    gmp_submit(&reader);
    gmp_stop();
    printf("Monitor: a parked G got '%c' past a G that hogged the only P. Preemptions: %d, in %d "
           "ms.\n",
           received, preemptions, (int)((time_now() - began) / MILLISECOND));
    return preemptions > 0;
}

int main(void) {
    if (pipe(pipe_ends) != 0)
        panic("cannot make a pipe");
    return !(show_stealing() && show_hand_off() && show_monitor());
}
