// Every entry has copies of its own, in an array, and the edit is always released.
#include <stdlib.h>

#include "wiki.h"

typedef struct {
    Text author, summary, body;
} Entry;

struct History {
    Mutex mu; // guards the rest
    Entry *entries;
    int count, room;
};

History *history_new(void) {
    return calloc(1, sizeof(History));
}

static void grow(History *h) {
    h->room = 2 * h->room + 8;
    h->entries = realloc(h->entries, h->room * sizeof *h->entries);
}

static int append(History *h, Entry entry) {
    mutex_lock(&h->mu);
    defer_unlock(&h->mu);
    if (h->count == h->room)
        grow(h);
    h->entries[h->count] = entry;
    if (h->count >= UNDO) {
        text_release(h->entries[h->count - UNDO].body);
        h->entries[h->count - UNDO].body = (Text){};
    }
    return h->count++;
}

int history_add(History *h, Text edit) {
    Text author = text_cut_line(&edit);
    Text summary = text_cut_line(&edit);
    int number = -1;
    if (author.length > 0 && summary.length > 0)
        number = append(h, (Entry){text_copy(author), text_copy(summary), text_copy(edit)});
    text_release(edit);
    return number;
}

Text history_author(History *h, int number) {
    mutex_lock(&h->mu);
    defer_unlock(&h->mu);
    return text_retain(h->entries[number].author);
}

Text history_summary(History *h, int number) {
    mutex_lock(&h->mu);
    defer_unlock(&h->mu);
    return text_retain(h->entries[number].summary);
}

Text history_body(History *h, int number) {
    mutex_lock(&h->mu);
    defer_unlock(&h->mu);
    return text_retain(h->entries[number].body);
}

void history_free(History *h) {
    for (int i = 0; i < h->count; i++) {
        text_release(h->entries[i].author);
        text_release(h->entries[i].summary);
        text_release(h->entries[i].body);
    }
    free(h->entries);
    free(h);
}
