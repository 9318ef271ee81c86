#include "containers.h"

#include <stdlib.h>
#include <string.h>

#include "go.h"

// Where the value that is `index` places from the front is kept.
static int slot(const IntQueue *q, int index) {
    int at = q->first + index;
    return at < q->room ? at : at - q->room;
}

void queue_push(IntQueue *q, int value) {
    if (q->count == q->room) {
        int room = q->room ? 2 * q->room : 4;
        int *values = malloc(room * sizeof *values);
        for (int i = 0; i < q->count; i++)
            values[i] = q->values[slot(q, i)];
        free(q->values);
        *q = (IntQueue){values, 0, q->count, room};
    }
    q->values[slot(q, q->count++)] = value;
}

int queue_pop(IntQueue *q) {
    if (q->count == 0)
        panic("queue_pop on an empty queue");
    int value = q->values[q->first];
    q->first = slot(q, 1);
    q->count--;
    return value;
}

void queue_free(IntQueue *q) {
    free(q->values);
    *q = (IntQueue){};
}

void list_add(PointerList *list, void *item) {
    if (list->count == list->room) {
        list->room = list->room ? 2 * list->room : 4;
        list->items = reallocarray(list->items, list->room, sizeof *list->items);
    }
    list->items[list->count++] = item;
}

void list_remove(PointerList *list, void *item) {
    for (int i = 0; i < list->count; i++) {
        if (list->items[i] == item) {
            list->count--;
            memmove(&list->items[i], &list->items[i + 1], (list->count - i) * sizeof *list->items);
            return;
        }
    }
}

void *list_pop(PointerList *list) {
    void *first = list->count > 0 ? list->items[0] : nullptr;
    list_remove(list, first);
    return first;
}

void list_free(PointerList *list) {
    free(list->items);
    *list = (PointerList){};
}
