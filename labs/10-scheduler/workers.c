// Step 2: a goroutine for each server.
#include "scheduler.h"
#include "todo.h"

void schedule_workers(const int *servers, int count, Job job) {
    // TODO
    todo("start a goroutine for each server, hand out the tasks, and wait until all are done");
}
