// Step 3: a helper that queues whatever its subscriber is not ready for.
#include "containers.h"
#include "pubsub.h"
#include "todo.h"

void queue_events(chan(Event) in, chan(Event) out) {
    // TODO
    todo("receive from in and send on out, whichever is possible first, with a queue in between");
}
