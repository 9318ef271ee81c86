// A queue of Gs, first in and first out. It is ready when zeroed, and has no lock of its own.
#pragma once

#include "gmp.h"

typedef struct {
    G *first, *last;
    int count;
} GQueue;

void gqueue_push(GQueue *q, G *g);        // panics if g is in a queue already
G *gqueue_pop(GQueue *q);                 // the oldest, or nullptr if there is none
GQueue gqueue_take(GQueue *q, int count); // moves that many of the oldest to a new queue
