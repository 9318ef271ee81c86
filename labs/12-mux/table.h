// A table from tags to channels, for you to use. It is empty when zeroed. It is not safe for two
// goroutines to use at once, and it never retains, releases or closes a channel.
#pragma once

#include "link.h"

typedef struct {
    uint32_t tag;
    chan(Message) c;
} TagEntry;

// Loop over it with: for (int i = 0; i < table.count; i++) ... table.entries[i].c ...
typedef struct {
    TagEntry *entries;
    int count, room;
} TagTable;

bool table_add(TagTable *t, uint32_t tag, chan(Message) c); // false, and no change, if tag is there
chan(Message) table_get(const TagTable *t, uint32_t tag);   // nullptr if tag is not there
chan(Message) table_remove(TagTable *t, uint32_t tag);      // what was there, or nullptr
void table_free(TagTable *t);                               // leaves it empty
