#include "debug/stack.h"

#include <stddef.h>

#include "debug/symbols.h"

constexpr int MAX_STEPS = 1024; // a damaged stack may lead in a circle

const void *chain_next(FrameChain *chain) {
    for (;;) {
        const CallFrame *frame = chain->frame;
        if ((const char *)frame < chain->bottom || (const char *)(frame + 1) > chain->top ||
            (uintptr_t)frame % sizeof(void *) != 0)
            return nullptr;
        chain->bottom = (const char *)(frame + 1);
        chain->frame = frame->caller;
        if (symbols_in_program(frame->return_address))
            return frame->return_address;
    }
}

void stack_capture(Stack *stack, const void *pc, FrameChain chain) {
    stack->depth = 0;
    if (symbols_in_program(pc))
        stack->pc[stack->depth++] = pc;
    while (stack->depth < STACK_DEPTH && (pc = chain_next(&chain)))
        stack->pc[stack->depth++] = pc;
}

int stack_unwind(const void **pcs, int room, const ucontext_t *context, Span stack) {
    Unwinder unwinder = {.registers = context ? registers_of_signal(context) : registers_here(),
                         .interrupted = true,
                         .stacks = {stack}};
    if (context) {
        const char *signal_stack = context->uc_stack.ss_sp;
        unwinder.stacks[1] = (Span){signal_stack, signal_stack + context->uc_stack.ss_size};
    }
    int depth = 0;
    UnwindResult result = UNWOUND;
    for (int steps = 0; result == UNWOUND && depth < room && steps < MAX_STEPS; steps++) {
        const char *pc = (const char *)unwinder.registers.pc;
        if (symbols_in_program(pc))
            pcs[depth++] = pc + unwinder.interrupted; // make it look like a return address
        result = unwind_step(&unwinder);
    }
    if (result != UNWIND_UNKNOWN)
        return depth;
    FrameChain chain = {(const CallFrame *)unwinder.registers.values[REGISTER_FP], stack.bottom,
                        stack.top};
    for (const void *pc; depth < room && (pc = chain_next(&chain));)
        pcs[depth++] = pc;
    return depth;
}
