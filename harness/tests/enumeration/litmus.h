// The check of weak memory against RC11's axioms.
#pragma once

#include <stdint.h>

// Prints each program that disagrees, then a line of JSON with the counts. `size` is 4 to 9.
void litmus_check(uint64_t first_seed, uint64_t count, int size);
