// Step 3: a fixed number of workers, which stop when they are told to.
#include "jobs.h"

typedef struct {
    chan(Job) jobs;
    chan(Token) quit;
    Handler *handle;
    WaitGroup workers;
} Server;

// Waits for a job. Returns false if the worker should stop.
static bool next_job(Server *s, Job *job) {
    // A select with both cases ready picks either, so quit is first looked at alone.
    if (chan_select(on_recv(s->quit, nullptr), on_default) == 0)
        return false;
    bool open = false;
    chan_select(on_recv_ok(s->jobs, job, &open), on_recv(s->quit, nullptr));
    return open;
}

static void work(Server *s) {
    for (Job job; next_job(s, &job);)
        s->handle(job);
    wg_done(&s->workers);
}

void serve_until(chan(Job) jobs, chan(Token) quit, int limit, Handler *handle) {
    Server server = {.jobs = jobs, .quit = quit, .handle = handle};
    wg_add(&server.workers, limit);
    for (int i = 0; i < limit; i++)
        go(work, &server);
    wg_wait(&server.workers);
}
