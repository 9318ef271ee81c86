// Step 1: a channel of idle servers, and a goroutine for each call.
#include "scheduler.h"
#include "todo.h"

void schedule_idle(const int *servers, int count, Job job) {
    // TODO: one task is run with job.call(job.context, server, task).
    todo("for each task, wait for an idle server and start the call; then wait for the last calls");
}
