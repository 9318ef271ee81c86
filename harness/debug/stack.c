#include "debug/stack.h"

#include <stddef.h>
#include <unwind.h>

#include "debug/symbols.h"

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

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
    Stack *stack = argument;
    int interrupted = 0;
    const char *pc = (const char *)_Unwind_GetIPInfo(context, &interrupted);
    if (symbols_in_program(pc))
        stack->pc[stack->depth++] = pc + interrupted; // make it look like a return address
    return stack->depth < STACK_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void stack_unwind(Stack *stack) {
    Stack found = {0};
    _Unwind_Backtrace(add_frame, &found);
    if (found.depth > 0)
        *stack = found;
}
