// Steps 1 and 2: a goroutine for each job. This server works, but it ignores its limit.
#include "jobs.h"

// What the goroutines of one server share.
typedef struct {
    Handler *handle;
    WaitGroup unfinished;
    // TODO (step 1): a semaphore.
} Server;

typedef struct {
    Server *server;
    Job job;
} Assignment;

static void run(Assignment *a) {
    // TODO (step 1): let at most `limit` goroutines be in this call at once.
    a->server->handle(a->job);
    wg_done(&a->server->unfinished);
}

void serve(chan(Job) jobs, int limit, Handler *handle) {
    Server server = {.handle = handle};
    for (Job job; chan_recv(jobs, &job);) {
        // TODO (step 2): do not start a goroutine that could only wait.
        wg_add(&server.unfinished, 1);
        go_copy(run, (Assignment){&server, job});
    }
    wg_wait(&server.unfinished);
}
