// Step 3: a helper that queues whatever its subscriber is not ready for.
#include "containers.h"
#include "pubsub.h"

void queue_events(chan(Event) in, chan(Event) out) {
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
                queue_push(&q, e);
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
