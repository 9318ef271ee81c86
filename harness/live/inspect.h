// Looking at goroutines from outside, for dumps and profiles. Nothing here takes a lock of the
// scheduler's, so it works when that is stuck.
#pragma once

#include "debug/dump.h"

// All goroutines at one instant, the running ones first, then by number.
typedef struct {
    GoroutineView *views;
    int count;
    size_t mapped;
} Snapshot;

// Stops every thread for as long as it takes to copy the stacks. Any thread may call it, though not
// from a signal handler. If no memory can be had, the snapshot is empty.
Snapshot snapshot_take(void);
void snapshot_free(Snapshot *snapshot);

// For a signal handler, given its third argument: describes the goroutine that was interrupted.
// Returns false if the thread was running none. Frames of the runtime and of libraries are left
// out.
bool inspect_interrupted(GoroutineView *view, const ucontext_t *context);

// Stores the return addresses of this thread's stack, as stack_unwind does.
int inspect_unwind(const void **pcs, int room, const ucontext_t *context);

// Describes the calling goroutine.
bool inspect_self(GoroutineView *view);

// The runtime's own threads call these: on a snapshot's signal, and where they must not go on while
// one is being taken.
void inspect_answer(const ucontext_t *context);
void inspect_wait(void);
