// A set and a queue for you to use. Both are empty when zeroed. Neither is safe for two goroutines
// to use at once: that part is yours.
#pragma once

#include "pubsub.h"

// Loop over it with: for (int i = 0; i < set.count; i++) ... set.channels[i] ...
typedef struct {
    chan(Event) *channels;
    int count, room;
} ChannelSet;

bool set_add(ChannelSet *set, chan(Event) c);    // false if c was there already
bool set_remove(ChannelSet *set, chan(Event) c); // false if c was not there
void set_free(ChannelSet *set);                  // does not close the channels

typedef struct {
    Event *events;
    int first, count, room;
} EventQueue;

void queue_push(EventQueue *q, Event e);   // at the back
Event queue_pop(EventQueue *q);            // from the front; panics if q is empty
Event *queue_at(EventQueue *q, int index); // 0 is the front; valid until the next push
void queue_free(EventQueue *q);
