// Capturing call stacks. Only the program's own frames are kept; see symbols_in_program.
#pragma once

#include "arch/context.h"
#include "debug/unwind.h"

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

// Follows the unwind tables, which also reach through prologues, signal handlers and libraries, and
// then frame pointers if the tables give out. It starts at the code that a signal interrupted, or
// at the caller if `context` is nullptr, and returns how many return addresses it has stored.
// It never faults, and a signal handler may call it.
int stack_unwind(const void **pcs, int room, const ucontext_t *context, Span stack);
