#include "debug/dump.h"

#include <stdlib.h>
#include <string.h>

#include "debug/symbols.h"

enum { NUMBERS_LISTED = 8 };

static int compare_pointers(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int compare_stacks(const GoroutineView *a, const GoroutineView *b) {
    int order = strcmp(a->state, b->state);
    order = order ? order : a->stack.depth - b->stack.depth;
    order = order ? order : compare_pointers(a->entry, b->entry);
    order = order ? order : compare_pointers(a->created_at, b->created_at);
    return order ? order
                 : memcmp((const void *)a->stack.pc, (const void *)b->stack.pc,
                          (size_t)a->stack.depth * sizeof *a->stack.pc);
}

static int by_stack_then_position(const void *a, const void *b) {
    const GoroutineView *first = *(const GoroutineView *const *)a;
    const GoroutineView *second = *(const GoroutineView *const *)b;
    int order = compare_stacks(first, second);
    return order ? order : compare_pointers(first, second);
}

static bool same_line(SourcePlace a, SourcePlace b) {
    return a.line == b.line && strcmp(a.file, b.file) == 0;
}

static void print_frames(FILE *out, const GoroutineView *view) {
    const Stack *stack = &view->stack;
    if (stack->depth == 0 && symbols_in_program(view->entry)) { // it has not started yet
        SourcePlace place = symbols_place((const char *)view->entry + 1);
        fprintf(out, "%s(...)\n\t%s:%d\n", place.function, place.file, place.line);
    }
    for (int i = 0; i < stack->depth; i++) {
        SourcePlace places[MAX_INLINED];
        for (int j = 0, count = symbols_places(stack->pc[i], places); j < count; j++)
            fprintf(out, "%s(...)\n\t%s:%d\n", places[j].function, places[j].file, places[j].line);
        int first = i;
        while (i + 1 < stack->depth && same_line(symbols_place(stack->pc[i + 1]), places[0]))
            i++;
        if (i > first)
            fprintf(out, "...the same frame %d more time%s...\n", i - first,
                    i - first == 1 ? "" : "s");
    }
    if (stack->depth == STACK_DEPTH)
        fputs("...additional frames elided...\n", out);
}

static void print_group(FILE *out, const GoroutineView *const *group, int count) {
    const GoroutineView *view = group[0];
    fprintf(out, "goroutine %d [%s]:\n", view->number, view->state);
    print_frames(out, view);
    if (view->parent) {
        SourcePlace place = symbols_place(view->created_at);
        fprintf(out, "created by %s in goroutine %d\n\t%s:%d\n", place.function, view->parent,
                place.file, place.line);
    }
    for (int i = 0; i < view->channel_count; i++) {
        char name[96];
        symbols_assigned_name(view->channels_made_at[i], name, sizeof name);
        SourcePlace place = symbols_place(view->channels_made_at[i]);
        fprintf(out, "waits on %s%s made in %s\n\t%s:%d\n", name[0] ? "channel " : "a channel",
                name, place.function, place.file, place.line);
    }
    if (count == 1)
        return;
    fprintf(out, "and %d more with this stack: goroutine%s", count - 1, count == 2 ? "" : "s");
    for (int i = 1; i < count && i <= NUMBERS_LISTED; i++)
        fprintf(out, "%s %d", i > 1 ? "," : "", group[i]->number);
    fputs(count - 1 > NUMBERS_LISTED ? ", ...\n" : "\n", out);
}

void dump_print(FILE *out, const GoroutineView *views, int count) {
    const GoroutineView **sorted = (const GoroutineView **)calloc(count + 1U, sizeof *sorted);
    struct {
        int start, count;
    } *group_led_by = calloc(count + 1U, sizeof *group_led_by);
    if (!sorted || !group_led_by)
        count = 0;

    for (int i = 0; i < count; i++)
        sorted[i] = &views[i];
    if (count > 1)
        qsort((void *)sorted, count, sizeof *sorted, by_stack_then_position);
    for (int i = 0, start = 0; i < count; i++) {
        if (compare_stacks(sorted[start], sorted[i]) != 0)
            start = i;
        group_led_by[sorted[start] - views].start = start;
        group_led_by[sorted[start] - views].count++;
    }
    for (int i = 0; i < count; i++) {
        if (group_led_by[i].count == 0)
            continue;
        if (i > 0)
            fputc('\n', out);
        print_group(out, sorted + group_led_by[i].start, group_led_by[i].count);
    }
    free((void *)sorted);
    free(group_led_by);
}
