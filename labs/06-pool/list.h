// A list of pointers, ready for use when zeroed. It has no lock, and does not own what it lists.
#pragma once

typedef struct {
    int count, room;
    void **items; // items[0] was pushed first
} List;

void list_push(List *list, void *item);
void *list_pop(List *list);               // removes the item pushed last; panics if there is none
bool list_remove(List *list, void *item); // false if it is not there
void list_free(List *list);               // leaves it empty
