// One lock orders deliveries and another guards the set, so that subscribe never waits for a slow
// subscriber. A publish sends to a copy of the set.
#include <stdlib.h>

#include "containers.h"
#include "pubsub.h"

struct Server {
    Mutex delivering; // taken first
    Mutex mu;         // guards subscribers
    ChannelSet subscribers;
};

Server *server_new(void) {
    return calloc(1, sizeof(Server));
}

PubSubResult subscribe(Server *s, chan(Event) c) {
    mutex_lock(&s->mu);
    bool added = set_add(&s->subscribers, c);
    mutex_unlock(&s->mu);
    return added ? PUBSUB_OK : PUBSUB_ALREADY_SUBSCRIBED;
}

void publish(Server *s, Event e) {
    mutex_lock(&s->delivering);
    mutex_lock(&s->mu);
    int count = s->subscribers.count;
    chan(Event) copy[count + 1];
    for (int i = 0; i < count; i++)
        copy[i] = s->subscribers.channels[i];
    mutex_unlock(&s->mu);
    while (count > 0)
        chan_send(copy[--count], e);
    mutex_unlock(&s->delivering);
}

PubSubResult cancel(Server *s, chan(Event) c) {
    mutex_lock(&s->mu);
    bool removed = set_remove(&s->subscribers, c);
    mutex_unlock(&s->mu);
    if (!removed)
        return PUBSUB_NOT_SUBSCRIBED;
    mutex_lock(&s->delivering); // a publish that has c in its copy finishes first
    chan_close(c);
    mutex_unlock(&s->delivering);
    return PUBSUB_OK;
}

void server_free(Server *s) {
    while (s->subscribers.count > 0)
        cancel(s, s->subscribers.channels[0]);
    set_free(&s->subscribers);
    free(s);
}
