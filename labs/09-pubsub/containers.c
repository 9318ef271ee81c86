#include "containers.h"

#include <stdlib.h>

static int index_of(const ChannelSet *set, chan(Event) c) {
    for (int i = 0; i < set->count; i++)
        if (set->channels[i] == c)
            return i;
    return -1;
}

bool set_add(ChannelSet *set, chan(Event) c) {
    if (index_of(set, c) >= 0)
        return false;
    if (set->count == set->room) {
        set->room = 2 * set->room + 4;
        set->channels = realloc(set->channels, set->room * sizeof *set->channels);
    }
    set->channels[set->count++] = c;
    return true;
}

bool set_remove(ChannelSet *set, chan(Event) c) {
    int index = index_of(set, c);
    if (index < 0)
        return false;
    set->channels[index] = set->channels[--set->count];
    return true;
}

void set_free(ChannelSet *set) {
    free(set->channels);
    *set = (ChannelSet){};
}

Event *queue_at(EventQueue *q, int index) {
    if (index < 0 || index >= q->count)
        panic("the queue holds %d events, so it has none at index %d", q->count, index);
    return &q->events[(q->first + index) % q->room];
}

void queue_push(EventQueue *q, Event e) {
    if (q->count == q->room) {
        int room = 2 * q->room + 4;
        Event *events = malloc(room * sizeof *events);
        for (int i = 0; i < q->count; i++)
            events[i] = *queue_at(q, i);
        free(q->events);
        *q = (EventQueue){.events = events, .count = q->count, .room = room};
    }
    q->events[(q->first + q->count++) % q->room] = e;
}

Event queue_pop(EventQueue *q) {
    Event e = *queue_at(q, 0);
    q->first = (q->first + 1) % q->room;
    q->count--;
    return e;
}

void queue_free(EventQueue *q) {
    free(q->events);
    *q = (EventQueue){};
}
