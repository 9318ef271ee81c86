// Printing goroutine dumps.
//
// Naming places is slow, so goroutines are first told apart by their addresses, and only the first
// with each is described. The optimiser may give one line several addresses, as when it unrolls a
// loop, so descriptions that read the same then share an entry too.
#include "debug/dump.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "debug/symbols.h"

constexpr int NUMBERS_LISTED = 8;

const char *dump_noun = "goroutine";
const char *(*dump_state_name)(const char *state);

// The goroutines that are printed together.
typedef struct Entry {
    const GoroutineView *first;
    char *text;    // all but goroutines' numbers
    int parent_at; // where in the text the parent's number belongs
    int more, numbers[NUMBERS_LISTED];
    struct Entry *next;
} Entry;

// The entry of all who have the same state and addresses as `view`.
typedef struct {
    const GoroutineView *view;
    Entry *entry;
} Seen;

typedef struct {
    void *seen, *entries; // for tsearch: by addresses, and by text
    Entry *first, *last;
} Dump;

static int compare_pointers(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int by_addresses(const void *one, const void *other) {
    const GoroutineView *a = ((const Seen *)one)->view;
    const GoroutineView *b = ((const Seen *)other)->view;
    int order = strcmp(a->state, b->state);
    order = order ? order : a->stack.depth - b->stack.depth;
    order = order ? order : compare_pointers(a->entry, b->entry);
    order = order ? order : compare_pointers(a->created_at, b->created_at);
    return order ? order
                 : memcmp((const void *)a->stack.pc, (const void *)b->stack.pc,
                          (size_t)a->stack.depth * sizeof *a->stack.pc);
}

static int by_text(const void *one, const void *other) {
    return strcmp(((const Entry *)one)->text, ((const Entry *)other)->text);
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

static void print_channels(FILE *out, const GoroutineView *view) {
    for (int i = 0; i < view->channel_count; i++) {
        char name[96];
        symbols_assigned_name(view->channels_made_at[i], name, sizeof name);
        SourcePlace place = symbols_place(view->channels_made_at[i]);
        fprintf(out, "waits on %s%s made in %s\n\t%s:%d\n", name[0] ? "channel " : "a channel",
                name, place.function, place.file, place.line);
    }
}

static void free_entry(void *entry) {
    free(((Entry *)entry)->text);
    free(entry);
}

// Returns a new entry for one goroutine, or nullptr if there is no memory.
static Entry *describe(const GoroutineView *view) {
    Entry *entry = calloc(1, sizeof *entry);
    size_t size = 0;
    FILE *out = entry ? open_memstream(&entry->text, &size) : nullptr;
    if (!out) {
        free(entry);
        return nullptr;
    }
    entry->first = view;
    fprintf(out, "[%s]:\n", dump_state_name ? dump_state_name(view->state) : view->state);
    print_frames(out, view);
    if (view->parent) {
        SourcePlace place = symbols_place(view->created_at);
        fprintf(out, "created by %s in %s ", place.function, dump_noun);
        entry->parent_at = (int)ftell(out);
        fprintf(out, "\n\t%s:%d\n", place.file, place.line);
    }
    print_channels(out, view);
    if (fclose(out) == 0 && entry->text)
        return entry;
    free_entry(entry);
    return nullptr;
}

static Entry *find_by_text(Dump *dump, const GoroutineView *view) {
    Entry *entry = describe(view);
    Entry **found = entry ? (Entry **)tsearch(entry, &dump->entries, by_text) : nullptr;
    if (found && *found == entry) {
        *(dump->first ? &dump->last->next : &dump->first) = entry;
        return dump->last = entry;
    }
    if (entry)
        free_entry(entry);
    return found ? *found : nullptr;
}

// Returns the entry that a goroutine belongs to, which may be new, or nullptr if there is no
// memory.
static Entry *find_entry(Dump *dump, const GoroutineView *view) {
    Seen key = {.view = view};
    Seen **found = (Seen **)tfind(&key, &dump->seen, by_addresses);
    if (found)
        return (*found)->entry;
    key.entry = find_by_text(dump, view);
    Seen *copy = malloc(sizeof *copy);
    if (!copy || !tsearch(memcpy(copy, &key, sizeof key), &dump->seen, by_addresses))
        free(copy);
    return key.entry;
}

static void print_entry(FILE *out, const Entry *entry) {
    fprintf(out, "%s %d %.*s", dump_noun, entry->first->number, entry->parent_at, entry->text);
    if (entry->first->parent)
        fprintf(out, "%d", entry->first->parent);
    fputs(entry->text + entry->parent_at, out);
    if (entry->more == 0)
        return;
    fprintf(out, "and %d more with this stack: %s%s", entry->more, dump_noun,
            entry->more == 1 ? "" : "s");
    for (int i = 0; i < entry->more && i < NUMBERS_LISTED; i++)
        fprintf(out, "%s %d", i > 0 ? "," : "", entry->numbers[i]);
    fputs(entry->more > NUMBERS_LISTED ? ", ...\n" : "\n", out);
}

void dump_print(FILE *out, const GoroutineView *views, int count) {
    Dump dump = {0};
    for (const GoroutineView *view = views; view < views + count; view++) {
        Entry *entry = find_entry(&dump, view);
        if (!entry)
            break;
        if (entry->first != view && entry->more++ < NUMBERS_LISTED)
            entry->numbers[entry->more - 1] = view->number;
    }
    for (const Entry *entry = dump.first; entry; entry = entry->next) {
        if (entry != dump.first)
            fputc('\n', out);
        print_entry(out, entry);
    }
    tdestroy(dump.seen, free);
    tdestroy(dump.entries, free_entry);
}
