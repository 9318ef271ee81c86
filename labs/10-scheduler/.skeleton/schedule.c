// Steps 3 to 5: servers arrive at any time, calls fail, and nothing is left behind.
#include <stdlib.h>

#include "scheduler.h"
#include "todo.h"

void schedule(chan(int) servers, Job job) {
    // TODO (step 3): put each server to work as it arrives, and return when all tasks are done.
    // TODO (step 4): when a call returns false, have its task tried again.
    // TODO (step 5): end every goroutine, and free all that you made.
    todo("put each server to work as it arrives, and count the tasks as they finish");
}
