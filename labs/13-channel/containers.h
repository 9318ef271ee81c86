// A queue and a list for you to use. Both are empty when zeroed, and grow as needed. Neither is
// safe for two threads to use at once: that part is yours.
#pragma once

typedef struct {
    int *values;
    int first, count, room;
} IntQueue;

void queue_push(IntQueue *q, int value); // at the back
int queue_pop(IntQueue *q);              // from the front; panics if q is empty
void queue_free(IntQueue *q);

// Loop over it with: for (int i = 0; i < list.count; i++) ... list.items[i] ...
typedef struct {
    void **items;
    int count, room;
} PointerList;

void list_add(PointerList *list, void *item);    // at the back, even if it is there already
void list_remove(PointerList *list, void *item); // its first occurrence, if there is one
void *list_pop(PointerList *list);               // from the front; nullptr if the list is empty
void list_free(PointerList *list);               // does not free the items
