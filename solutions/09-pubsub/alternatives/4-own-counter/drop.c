// The count of dropped events is a variable, stamped on whichever event is offered. The subscriber
// is served first whenever it is ready.
#include "containers.h"
#include "pubsub.h"

void drop_events(chan(Event) in, chan(Event) out, int limit) {
    EventQueue q = {};
    int dropped = 0;
    while (in || q.count > 0) {
        Event next = q.count > 0 ? *queue_at(&q, 0) : (Event){};
        next.missed = dropped;
        Event e;
        bool ok = false;
        SelectCase cases[] = {on_send(q.count > 0 ? out : nullptr, next), on_recv_ok(in, &e, &ok)};
        if (chan_select(cases[0], on_default) == 0 || chan_select_array(cases, 2) == 0) {
            queue_pop(&q);
            dropped = 0;
        } else if (!ok) {
            in = nullptr;
        } else {
            if (q.count == limit) {
                queue_pop(&q);
                dropped++;
            }
            queue_push(&q, e);
        }
    }
    queue_free(&q);
    chan_close(out);
}
