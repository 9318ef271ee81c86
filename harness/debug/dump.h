// Goroutine dumps, in Go's format.
#pragma once

#include <stdio.h>

#include "debug/stack.h"

constexpr int DUMP_CHANNELS = 6;

// One goroutine at one instant. It holds no pointer into the goroutine's own memory.
typedef struct {
    int number, parent; // parent is 0 for the main goroutine
    const char *state;  // "running", "runnable" or a wait reason
    const void *entry, *created_at;
    Stack stack;
    int channel_count;
    const void *channels_made_at[DUMP_CHANNELS]; // those it waits on
} GoroutineView;

// What a dump calls a goroutine, and each state. A pthreads program has words of its own.
extern const char *dump_noun;
extern const char *(*dump_state_name)(const char *state); // or nullptr

// Prints goroutines in the order given. One with the same state and stack as an earlier one is
// listed under that one.
void dump_print(FILE *out, const GoroutineView *views, int count);
