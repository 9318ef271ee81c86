// The entries are sorted by tag.
#include "table.h"

#include <stdlib.h>
#include <string.h>

// Where the tag is, or where it would go.
static int place_of(const TagTable *t, uint32_t tag) {
    int low = 0, high = t->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (t->entries[middle].tag < tag)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const TagTable *t, int i, uint32_t tag) {
    return i < t->count && t->entries[i].tag == tag;
}

bool table_add(TagTable *t, uint32_t tag, chan(Message) c) {
    int i = place_of(t, tag);
    if (is_at(t, i, tag))
        return false;
    if (t->count == t->room) {
        t->room = t->room ? 2 * t->room : 4;
        t->entries = realloc(t->entries, t->room * sizeof *t->entries);
    }
    memmove(t->entries + i + 1, t->entries + i, (t->count - i) * sizeof *t->entries);
    t->entries[i] = (TagEntry){tag, c};
    t->count++;
    return true;
}

chan(Message) table_get(const TagTable *t, uint32_t tag) {
    int i = place_of(t, tag);
    return is_at(t, i, tag) ? t->entries[i].c : nullptr;
}

chan(Message) table_remove(TagTable *t, uint32_t tag) {
    int i = place_of(t, tag);
    if (!is_at(t, i, tag))
        return nullptr;
    chan(Message) c = t->entries[i].c;
    t->count--;
    memmove(t->entries + i, t->entries + i + 1, (t->count - i) * sizeof *t->entries);
    return c;
}

void table_free(TagTable *t) {
    free(t->entries);
    *t = (TagTable){};
}
