// The program's heap: emptied between schedules, at the same addresses in each.
#pragma once

#include "sim/sim.h"

typedef struct Block {
    char *address;
    size_t size;
    const void *made_at, *freed_at; // freed_at is nullptr while it is in use
    struct Block *next_timer, *next_free;
    int made_by, freed_by; // goroutine numbers
    Made made;
} Block;

void heap_init(void);
void heap_reset(void);

// `alignment` is a power of two. The memory is not set to anything.
void *heap_alloc(size_t size, size_t alignment, Made made, const void *site);

// For the harness's own records that should last as long as the schedule.
void *heap_alloc_zeroed(size_t size);

void heap_free(Block *block, const void *site);

Block *heap_block_at(const void *address);   // the one that starts there, or nullptr
Block *heap_block_near(const void *address); // the one that holds it, or else the closest
const Block *heap_timers(void);
size_t heap_in_use(void);              // bytes that the program has yet to free
void heap_mention(const Block *block); // where it was made and freed
void heap_check_all_freed(void);
