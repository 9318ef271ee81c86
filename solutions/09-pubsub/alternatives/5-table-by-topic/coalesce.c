// No queue: a slot for each topic, as a kernel keeps for signals, and a ticket to keep the order.
#include "pubsub.h"

typedef struct {
    Event e;
    long ticket; // 0 if the slot is empty
} Slot;

static Slot *oldest(Slot *slots) {
    Slot *found = nullptr;
    for (Slot *slot = slots; slot < slots + TOPICS; slot++)
        if (slot->ticket && (!found || slot->ticket < found->ticket))
            found = slot;
    return found;
}

void coalesce_events(chan(Event) in, chan(Event) out) {
    Slot slots[TOPICS] = {};
    long tickets = 0;
    for (Slot *next; (next = oldest(slots)) || in;) {
        Event e;
        bool ok = false;
        if (chan_select(on_recv_ok(in, &e, &ok),
                        on_send(next ? out : nullptr, next ? next->e : (Event){})) == 1 &&
            next) {
            next->ticket = 0;
        } else if (!ok) {
            in = nullptr;
        } else if (slots[e.topic].ticket) {
            e.missed = slots[e.topic].e.missed + 1;
            slots[e.topic].e = e;
        } else {
            slots[e.topic] = (Slot){e, ++tickets};
        }
    }
    chan_close(out);
}
