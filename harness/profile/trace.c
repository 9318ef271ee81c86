// Call stacks for profiles. The runtime's and libraries' frames are left out, so what they use
// counts for the line of the program that called them.
#include <execinfo.h>

#include "live/inspect.h"
#include "profile/profile.h"

constexpr int FOREIGN_FRAMES = 32; // room for those that are left out

static const char DEEPER[] = "(outer calls)";

// The first backtrace loads the unwinder, which neither malloc nor a signal handler may do.
void trace_init(void) {
    backtrace(&(void *){nullptr}, 1);
}

static void unwind(Trace *trace, const void *interrupted_at) {
    void *found[TRACE_DEPTH + FOREIGN_FRAMES];
    int count = backtrace(found, TRACE_DEPTH + FOREIGN_FRAMES);
    trace->depth = 0;
    for (int i = 0; i < count && trace->depth < TRACE_DEPTH; i++)
        if (symbols_in_program(found[i])) // adding one makes a place look like a return address
            trace->pc[trace->depth++] = (const char *)found[i] + (found[i] == interrupted_at);
    if (trace->depth == TRACE_DEPTH)
        trace->pc[TRACE_DEPTH - 1] = DEEPER;
}

void trace_here(Trace *trace) {
    unwind(trace, nullptr);
}

void trace_from_stack(Trace *trace, const Stack *stack) {
    for (trace->depth = 0; trace->depth < stack->depth; trace->depth++)
        trace->pc[trace->depth] = stack->pc[trace->depth];
    if (stack->depth == STACK_DEPTH)
        trace->pc[trace->depth++] = DEEPER;
}

// Frame pointers are the second choice: they miss the caller of a function that has yet to set its
// own up. But they get through a goroutine switch, and never call into the race detector.
void trace_interrupted(Trace *trace, const ucontext_t *context) {
    trace->depth = 0;
    if (UNWINDS_ANYWHERE && !DETECTS_RACES)
        unwind(trace, SIGNAL_PC(context));
    GoroutineView view;
    if (trace->depth == 0 && inspect_interrupted(&view, context))
        trace_from_stack(trace, &view.stack);
}

int trace_places(const void *pc, SourcePlace places[MAX_INLINED]) {
    if (!symbols_in_program(pc)) {
        places[0] = (SourcePlace){.function = pc, .file = ""};
        return 1;
    }
    int count = symbols_places(pc, places);
    return places[0].function[0] == '?' ? 0 : count;
}
