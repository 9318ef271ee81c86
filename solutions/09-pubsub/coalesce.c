// Step 5: a helper that keeps only the newest event of each topic.
#include "containers.h"
#include "pubsub.h"

static void hold(EventQueue *q, Event e) {
    for (int i = 0; i < q->count; i++) {
        Event *held = queue_at(q, i);
        if (held->topic == e.topic) {
            held->value = e.value;
            held->missed++;
            return;
        }
    }
    queue_push(q, e);
}

void coalesce_events(chan(Event) in, chan(Event) out) {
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
                hold(&q, e);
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
