#include "list.h"

#include <stdlib.h>
#include <string.h>

#include "go.h"

void list_push(List *list, void *item) {
    if (list->count == list->room) {
        list->room = list->room > 0 ? 2 * list->room : 4;
        void **items = realloc(list->items, list->room * sizeof *items);
        if (!items)
            panic("list_push: out of memory");
        list->items = items;
    }
    list->items[list->count++] = item;
}

void *list_pop(List *list) {
    if (list->count == 0)
        panic("list_pop: the list is empty");
    return list->items[--list->count];
}

bool list_remove(List *list, void *item) {
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == item) {
            list->count--;
            memmove(&list->items[i], &list->items[i + 1], (list->count - i) * sizeof *list->items);
            return true;
        }
    return false;
}

void list_free(List *list) {
    free(list->items);
    *list = (List){};
}
