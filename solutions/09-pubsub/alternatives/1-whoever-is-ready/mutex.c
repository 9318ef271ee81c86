// Publish serves the subscribers in no fixed order: a select takes whichever end of the list of
// those still owed the event is ready first.
#include <stdlib.h>

#include "containers.h"
#include "pubsub.h"

struct Server {
    Mutex mu; // held for the whole of a publish, which is what gives all subscribers one order
    ChannelSet subscribers;
};

Server *server_new(void) {
    return calloc(1, sizeof(Server));
}

PubSubResult subscribe(Server *s, chan(Event) c) {
    mutex_lock(&s->mu);
    defer_unlock(&s->mu);
    return set_add(&s->subscribers, c) ? PUBSUB_OK : PUBSUB_ALREADY_SUBSCRIBED;
}

void publish(Server *s, Event e) {
    mutex_lock(&s->mu);
    defer_unlock(&s->mu);
    chan(Event) *owed = s->subscribers.channels;
    for (int first = 0, last = s->subscribers.count - 1; first <= last;) {
        chan(Event) other = first < last ? owed[last] : nullptr;
        if (chan_select(on_send(owed[first], e), on_send(other, e)) == 0)
            first++;
        else
            last--;
    }
}

PubSubResult cancel(Server *s, chan(Event) c) {
    mutex_lock(&s->mu);
    defer_unlock(&s->mu);
    if (!set_remove(&s->subscribers, c))
        return PUBSUB_NOT_SUBSCRIBED;
    chan_close(c);
    return PUBSUB_OK;
}

void server_free(Server *s) {
    for (int i = 0; i < s->subscribers.count; i++)
        chan_close(s->subscribers.channels[i]);
    set_free(&s->subscribers);
    free(s);
}
