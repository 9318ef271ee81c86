// What the samplers share: their random numbers, and how they make choices.
#include "sim/search/strategies.h"

Sampling sampling;

// Some bugs need a select, or a test, to choose the same way many times over. So one schedule in
// four leans towards the first or the last option. Half have no spurious wake-up, which could hide
// a lost signal.
static enum { EVEN, LEAN_FIRST, LEAN_LAST } leaning;
static bool wakes_spuriously;

void sampling_begin(void) {
    uint32_t bits = random_next(&sampling.random);
    leaning = bits % 8 == 0 ? LEAN_FIRST : bits % 8 == 1 ? LEAN_LAST : EVEN;
    wakes_spuriously = bits & 8;
}

int sampling_choose(Choice choice, int count) {
    if (choice == CHOICE_SPURIOUS)
        return wakes_spuriously && random_below(&sampling.random, 3) == 0;
    if (leaning != EVEN && random_below(&sampling.random, 4) != 0)
        return leaning == LEAN_FIRST ? 0 : count - 1;
    return (int)random_below(&sampling.random, count);
}
