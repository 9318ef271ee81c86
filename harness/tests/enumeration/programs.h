// Small random programs, each of which keeps a record of all that it observes.
#pragma once

#include <stdint.h>
#include <stdio.h>

enum { MAX_ROUTINES = 4 };

// Makes the program that the functions below speak of. `size` is about its number of operations.
void program_generate(uint64_t seed, int size);
void program_print(FILE *out);

// The main goroutine. With `fine_steps`, starting or waking up is a step of its own.
void program_run(bool fine_steps);

// What the schedule that has just ended came to. A goroutine that exits or panics cuts the others
// short, and how much of their private code had run by then is nothing that a program could see.
// So this is all that each goroutine had observed, without those that were cut short.
uint64_t program_result(void);
