#include "gqueue.h"

void gqueue_push(GQueue *q, G *g) {
    if (g->queued)
        panic("gqueue_push: this G is in a queue already");
    g->queued = true;
    g->next = nullptr;
    if (q->first)
        q->last->next = g;
    else
        q->first = g;
    q->last = g;
    q->count++;
}

G *gqueue_pop(GQueue *q) {
    G *g = q->first;
    if (!g)
        return nullptr;
    q->first = g->next;
    q->count--;
    g->queued = false;
    return g;
}

GQueue gqueue_take(GQueue *q, int count) {
    if (count > q->count)
        panic("gqueue_take: %d Gs are wanted from a queue of %d", count, q->count);
    GQueue taken = {};
    while (taken.count < count)
        gqueue_push(&taken, gqueue_pop(q));
    return taken;
}
