// Step 5: a helper that keeps only the newest event of each topic.
#include "containers.h"
#include "pubsub.h"
#include "todo.h"

void coalesce_events(chan(Event) in, chan(Event) out) {
    // TODO
    todo("hold one event a topic, replacing it in its place when a newer one comes");
}
