// Stacks taken in a signal handler must be whole, at whichever instruction the signal comes.
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "gotest.h"

// The runtime's own, under the name that it links with.
int chanlab__inspect_unwind(const void **pcs, int room, const ucontext_t *context);

constexpr int SAMPLES = 300;
constexpr int ROOM = 16;

static const void *volatile wanted; // the return address of the call of `work`
static atomic_int taken, whole;

static void sample(int, siginfo_t *, void *context) {
    if (!wanted)
        return;
    const void *pcs[ROOM];
    int depth = chanlab__inspect_unwind(pcs, ROOM, context);
    taken++;
    for (int i = 0; i < depth; i++)
        whole += pcs[i] == wanted;
}

// Much of its time goes to its prologue and its epilogue.
[[gnu::noinline]] static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

[[gnu::noinline]] static void work(void) {
    wanted = __builtin_return_address(0);
    while (taken < SAMPLES) {
        int numbers[20];
        for (int i = 0; i < 20; i++)
            numbers[i] = i * 7 % 20;
        qsort(numbers, 20, sizeof *numbers, compare);
        char text[64];
        snprintf(text, sizeof text, "%d %g", numbers[19], numbers[1] / 3.0);
        expect_str(text, "19 0.333333", "the text");
    }
    wanted = nullptr;
}

TEST(every_sample_reaches_the_caller, "pass") {
    struct sigaction action = {.sa_sigaction = sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGALRM, &action, nullptr);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, nullptr);
    work();
    expect_eq(whole, taken, "samples that have the caller of work");
}
