// Step 1: a server whose state is guarded by a Mutex.
#include <stdlib.h>

#include "containers.h"
#include "pubsub.h"
#include "todo.h"

struct Server {
    // TODO: add what it takes for several goroutines to share this.
    ChannelSet subscribers;
};

Server *server_new(void) {
    return calloc(1, sizeof(Server));
}

PubSubResult subscribe(Server *s, chan(Event) c) {
    // TODO
    todo("add c to the subscribers, unless it is there already");
}

void publish(Server *s, Event e) {
    // TODO
    todo("send e to every subscriber");
}

PubSubResult cancel(Server *s, chan(Event) c) {
    // TODO
    todo("if c is a subscriber, remove it and close it");
}

void server_free(Server *s) {
    // TODO
    todo("close the channels that are still subscribed, and free the server");
}
