// Step 4: a helper with a bounded queue, which says how many events it has dropped.
#include "containers.h"
#include "pubsub.h"
#include "todo.h"

void drop_events(chan(Event) in, chan(Event) out, int limit) {
    // TODO
    todo("hold at most limit events, dropping the oldest and counting it in the next one's missed");
}
