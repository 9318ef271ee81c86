// Call stacks for profiles. The runtime's and libraries' frames are left out, so what they use
// counts for the line of the program that called them.
#include "live/inspect.h"
#include "profile/profile.h"

static const char DEEPER[] = "(outer calls)";

void trace_take(Trace *trace, const ucontext_t *context) {
    trace->depth = inspect_unwind(trace->pc, TRACE_DEPTH, context);
    if (trace->depth == TRACE_DEPTH)
        trace->pc[TRACE_DEPTH - 1] = DEEPER;
}

void trace_from_stack(Trace *trace, const Stack *stack) {
    for (trace->depth = 0; trace->depth < stack->depth; trace->depth++)
        trace->pc[trace->depth] = stack->pc[trace->depth];
    if (stack->depth == STACK_DEPTH)
        trace->pc[trace->depth++] = DEEPER;
}

int trace_places(const void *pc, SourcePlace places[MAX_INLINED]) {
    if (!symbols_in_program(pc)) {
        places[0] = (SourcePlace){.function = pc, .file = ""};
        return 1;
    }
    int count = symbols_places(pc, places);
    return places[0].function[0] == '?' ? 0 : count;
}
