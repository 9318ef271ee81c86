// Steps 1 and 2: items that say what to do with them, and a stage with several workers.
#include <stdlib.h>

#include "pipeline.h"
#include "todo.h"

void serve_items(chan(Item) items) {
    // TODO (step 1)
    todo("for each item, call its handler and send the result on its next channel");
}

void fan_out(chan(int) in, chan(int) out, Handler *handler, int workers) {
    // TODO (step 2)
    todo("share the values among the workers, and send the results on in their original order");
}
