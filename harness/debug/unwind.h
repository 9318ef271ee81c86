// Steps from a function to its caller by the unwind tables (.eh_frame), which are right at every
// instruction, also in libraries that keep no frame pointers.
//
// The compiler's unwinder takes the loader's lock, and faults on a damaged stack, so a signal
// handler cannot use it. This one takes no lock, allocates nothing, and reads only the stacks that
// it is given.
#pragma once

#include "arch/registers.h"

typedef struct {
    const char *bottom, *top;
} Span;

typedef struct {
    Registers registers;
    bool interrupted; // the pc is that of the next instruction to run, and not a return address
    Span stacks[2];   // the goroutine's, and the one that signal handlers run on
} Unwinder;

typedef enum { UNWOUND, UNWIND_AT_END, UNWIND_UNKNOWN } UnwindResult;

// Moves to the caller's frame, or leaves the unwinder as it is.
UnwindResult unwind_step(Unwinder *unwinder);

// ---- unwind_tables.c ----

// Notes where the tables of the loaded objects are. Call it once, before any handler may unwind.
void unwind_tables_init(void);

// The entry (FDE) of the last function that starts at or before pc, or nullptr. Sets *start.
const uint8_t *unwind_tables_find(uintptr_t pc, uintptr_t *start);
