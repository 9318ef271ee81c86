// Step 2: a server whose state belongs to one goroutine. No locks in this file.
#include <stdlib.h>

#include "containers.h"
#include "pubsub.h"
#include "todo.h"

struct Server {
    // TODO: the channels on which the other functions reach the server's goroutine.
};

Server *server_new(void) {
    // TODO
    todo("make the server's channels, and start the goroutine that owns the subscribers");
}

PubSubResult subscribe(Server *s, chan(Event) c) {
    // TODO
    todo("ask the server's goroutine to add c, and return its answer");
}

void publish(Server *s, Event e) {
    // TODO
    todo("hand e to the server's goroutine");
}

PubSubResult cancel(Server *s, chan(Event) c) {
    // TODO
    todo("ask the server's goroutine to remove and close c, and return its answer");
}

void server_free(Server *s) {
    // TODO
    todo("have the server's goroutine close what is left and end, and free the server");
}
