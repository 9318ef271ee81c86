// Memory for channels, timers and large selects. Each thread keeps some freed blocks of the small
// sizes.
#include <stdlib.h>

#include "core/timer.h"
#include "live/live.h"

typedef struct Block {
    alignas(16) struct Block *next;
    uint32_t size_class;
    Made made;
} Block;

constexpr int GRAIN = 32;

static int kept = DETECTS_RACES ? 0 : 128; // of each size

void memory_keep_none(void) {
    kept = 0;
}

// Reference counts order nothing, so to the race detector these blocks are nobody's.
void *sched_alloc(size_t size, Made made, const void *) {
    M *m = this_m();
    size_t size_class = (size + GRAIN - 1) / GRAIN;
    Block *block = size_class < SIZE_CLASSES ? m->blocks[size_class].first : nullptr;
    if (block) {
        m->blocks[size_class].first = block->next;
        m->blocks[size_class].count--;
    } else {
        race_look_away();
        block = size < PTRDIFF_MAX ? malloc(sizeof *block + size_class * GRAIN) : nullptr;
        race_look_back();
        if (!block)
            fatal_resources(made == MADE_TIMER     ? "memory for a timer"
                            : made == MADE_CHANNEL ? "memory for a channel"
                                                   : "memory for a select");
        block->size_class = size_class < SIZE_CLASSES ? size_class : SIZE_CLASSES;
    }
    block->made = made;
    return block + 1;
}

void sched_free(void *memory, const void *) {
    Block *block = (Block *)memory - 1;
    if (block->made == MADE_TIMER)
        alarm_settle(&((TimerState *)memory)->alarm);
    M *m = this_m();
    uint32_t size_class = block->size_class;
    if (size_class < SIZE_CLASSES && m->blocks[size_class].count < kept) {
        block->next = m->blocks[size_class].first;
        m->blocks[size_class].first = block;
        m->blocks[size_class].count++;
        return;
    }
    race_look_away();
    free(block);
    race_look_back();
}
