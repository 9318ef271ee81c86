// Step 1: items that say what to do with them.
#include "pipeline.h"
#include "todo.h"

void serve_items(chan(Item) items) {
    for (Item item; chan_recv(items, &item);)
        chan_send(item.next, item.handler(item.value));
}

void fan_out(chan(int) in, chan(int) out, Handler *handler, int workers) {
    // TODO (step 2)
    todo("share the values among the workers, and send the results on in their original order");
}
