// No nil channels: the helper's states are places in the code.
#include "containers.h"
#include "pubsub.h"

void queue_events(chan(Event) in, chan(Event) out) {
    EventQueue q = {};
    for (bool open = true; open;) {
        Event e;
        if (q.count == 0) {
            open = chan_recv(in, &e);
        } else if (chan_select(on_send(out, *queue_at(&q, 0)), on_recv_ok(in, &e, &open)) == 0) {
            queue_pop(&q);
            continue;
        }
        if (open)
            queue_push(&q, e);
    }
    while (q.count > 0)
        chan_send(out, queue_pop(&q));
    queue_free(&q);
    chan_close(out);
}
