// Capturing call stacks. Only the program's own frames are kept; see symbols_in_program.
#pragma once

#include "arch/context.h"

constexpr int STACK_DEPTH = 20;

typedef struct {
    int depth;
    const void *pc[STACK_DEPTH]; // return addresses, innermost first
} Stack;

// A chain of frames, and the memory that it may be followed through.
typedef struct {
    const CallFrame *frame;
    const char *bottom, *top;
} FrameChain;

// Steps outwards to the next of the program's frames. Returns its pc, or nullptr at the end, and
// leaves chain->frame at that frame.
const void *chain_next(FrameChain *chain);

// Follows frame pointers, which is fast and never faults. `pc` (may be nullptr) is put first.
void stack_capture(Stack *stack, const void *pc, FrameChain chain);

// Captures the current stack from the unwind tables, which also reach through signal handlers and
// through libraries without frame pointers. Leaves `stack` alone if that finds nothing.
void stack_unwind(Stack *stack);
