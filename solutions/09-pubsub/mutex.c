// Step 1: a server whose state is guarded by a Mutex.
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
    for (int i = 0; i < s->subscribers.count; i++)
        chan_send(s->subscribers.channels[i], e);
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
