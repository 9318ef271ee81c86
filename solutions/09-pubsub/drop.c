// Step 4: a helper with a bounded queue, which says how many events it has dropped.
#include "containers.h"
#include "pubsub.h"

static void hold(EventQueue *q, Event e, int limit) {
    queue_push(q, e);
    if (q->count > limit) {
        // The dropped event may itself have been standing for others.
        Event dropped = queue_pop(q);
        queue_at(q, 0)->missed += dropped.missed + 1;
    }
}

void drop_events(chan(Event) in, chan(Event) out, int limit) {
    EventQueue q = {};
    while (in || q.count > 0) {
        // With nothing to offer, the send is on a nil channel and is never chosen.
        chan(Event) offer = q.count > 0 ? out : nullptr;
        Event next = q.count > 0 ? *queue_at(&q, 0) : (Event){};
        Event e;
        bool ok;
        switch (chan_select(on_recv_ok(in, &e, &ok), on_send(offer, next))) {
        case 0:
            if (ok)
                hold(&q, e, limit);
            else
                in = nullptr; // a closed channel is always ready; a nil one never is
            break;
        case 1:
            queue_pop(&q);
            break;
        }
    }
    chan_close(out);
    queue_free(&q);
}
