// Authors and summaries are kept as C strings, and each caller gets a new Text.
#include <stdlib.h>
#include <string.h>

#include "wiki.h"

typedef struct {
    char *bytes;
    int length;
} Line;

typedef struct {
    Line author, summary;
} Entry;

struct History {
    RWMutex rw; // guards the rest
    int count, room;
    Entry *entries;
    Text bodies[UNDO];
};

History *history_new(void) {
    return calloc(1, sizeof(History));
}

static Line keep(Text t) {
    return (Line){strndup(t.bytes, t.length), t.length};
}

static Text give(Line line) {
    return text_copy((Text){nullptr, line.bytes, line.length});
}

int history_add(History *h, Text edit) {
    Text name = text_cut_line(&edit);
    Text summary = text_cut_line(&edit);
    if (name.length == 0 || summary.length == 0) {
        text_release(edit);
        return -1;
    }
    rwmutex_lock(&h->rw);
    defer(rwmutex_unlock, &h->rw);
    if (h->count == h->room) {
        h->room = 2 * h->room + 16;
        h->entries = realloc(h->entries, h->room * sizeof *h->entries);
    }
    h->entries[h->count] = (Entry){keep(name), keep(summary)};
    text_release(h->bodies[h->count % UNDO]);
    h->bodies[h->count % UNDO] = edit;
    return h->count++;
}

Text history_author(History *h, int number) {
    rwmutex_rlock(&h->rw);
    defer(rwmutex_runlock, &h->rw);
    return give(h->entries[number].author);
}

Text history_summary(History *h, int number) {
    rwmutex_rlock(&h->rw);
    defer(rwmutex_runlock, &h->rw);
    return give(h->entries[number].summary);
}

Text history_body(History *h, int number) {
    rwmutex_rlock(&h->rw);
    defer(rwmutex_runlock, &h->rw);
    return number >= h->count - UNDO ? text_retain(h->bodies[number % UNDO]) : (Text){};
}

void history_free(History *h) {
    for (int i = 0; i < h->count; i++) {
        free(h->entries[i].author.bytes);
        free(h->entries[i].summary.bytes);
    }
    for (int i = 0; i < UNDO; i++)
        text_release(h->bodies[i]);
    free(h->entries);
    free(h);
}
