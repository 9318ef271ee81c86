// Step 4: who changed what.
// TODO: the server's memory grows far faster than its history does. Run
// `chanlab run diagnose -- heap`, find both causes in the heap profile, and fix them in this file.
#include <stdlib.h>

#include "wiki.h"

constexpr int BUCKETS = 64;

typedef struct Author {
    struct Author *next; // in its bucket
    Text name;
} Author;

typedef struct Entry {
    struct Entry *older;
    int number;
    Author *author;
    Text summary;
} Entry;

struct History {
    Mutex mu; // guards the rest
    int count;
    Entry *newest;
    Author *authors[BUCKETS]; // each name is stored once, however many edits bear it
    Text bodies[UNDO];        // that of edit n is at n % UNDO
};

History *history_new(void) {
    return calloc(1, sizeof(History));
}

static Author *author_named(History *h, Text name) {
    Author **bucket = &h->authors[text_hash(name) % BUCKETS];
    for (Author *known = *bucket; known; known = known->next)
        if (text_equal(known->name, name))
            return known;
    Author *author = calloc(1, sizeof *author);
    *author = (Author){*bucket, text_retain(name)};
    *bucket = author;
    return author;
}

static void add_entry(History *h, Author *author, Text summary) {
    Entry *entry = calloc(1, sizeof *entry);
    *entry = (Entry){h->newest, h->count, author, text_copy(summary)};
    h->newest = entry;
}

static void replace(Text *kept, Text with) {
    text_release(*kept);
    *kept = with;
}

int history_add(History *h, Text edit) {
    Text name = text_cut_line(&edit);
    Text summary = text_cut_line(&edit);
    if (name.length == 0 || summary.length == 0)
        return -1;
    mutex_lock(&h->mu);
    defer_unlock(&h->mu);
    add_entry(h, author_named(h, name), summary);
    replace(&h->bodies[h->count % UNDO], edit);
    return h->count++;
}

static Entry *find_entry(History *h, int number) {
    mutex_lock(&h->mu);
    defer_unlock(&h->mu);
    Entry *entry = h->newest;
    while (entry->number != number)
        entry = entry->older;
    return entry; // which never changes, so that it may be read without the lock
}

Text history_author(History *h, int number) {
    return text_retain(find_entry(h, number)->author->name);
}

Text history_summary(History *h, int number) {
    return text_retain(find_entry(h, number)->summary);
}

Text history_body(History *h, int number) {
    mutex_lock(&h->mu);
    defer_unlock(&h->mu);
    return number >= h->count - UNDO ? text_retain(h->bodies[number % UNDO]) : (Text){};
}

void history_free(History *h) {
    for (Entry *entry; (entry = h->newest); free(entry)) {
        h->newest = entry->older;
        text_release(entry->summary);
    }
    for (int i = 0; i < BUCKETS; i++)
        for (Author *author; (author = h->authors[i]); free(author)) {
            h->authors[i] = author->next;
            text_release(author->name);
        }
    for (int i = 0; i < UNDO; i++)
        text_release(h->bodies[i]);
    free(h);
}
