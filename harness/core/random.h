// Seeded random numbers (SplitMix64), the same on every machine.
#pragma once

#include <stdint.h>

#define GOLDEN_RATIO 0x9E3779B97F4A7C15U // what a state advances by

static inline uint64_t scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
}

static inline uint32_t random_next(uint64_t *state) {
    return (uint32_t)(scramble(*state += GOLDEN_RATIO) >> 32);
}

static inline uint32_t random_below(uint64_t *state, uint32_t bound) {
    return (uint32_t)(((uint64_t)random_next(state) * bound) >> 32);
}
