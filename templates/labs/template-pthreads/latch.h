// The contract. The tests check what these comments promise, and nothing else.
#pragma once

// A latch opens once it has been counted down to zero, and then stays open. Any number of threads
// may use one at once, and latches are independent of each other.
typedef struct Latch Latch;

Latch *latch_new(int count); // count is 1 or more

// Called `count` times in all. It never waits for the latch to open.
void latch_count_down(Latch *latch);

// Blocks, without spinning, until the latch is open. The caller then sees all that each thread
// wrote before it counted down.
void latch_wait(Latch *latch);

void latch_free(Latch *latch); // once every other call has returned
