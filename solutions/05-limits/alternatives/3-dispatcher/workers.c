// Only the caller watches `jobs` and `quit`. It waits for a worker to be idle before it takes a
// job.
#include "jobs.h"

typedef struct {
    Handler *handle;
    chan(Token) idle; // a token for each worker that has no job
    chan(Job) assigned;
    WaitGroup workers;
} Crew;

static void work(Crew *crew) {
    for (Job job;;) {
        chan_send(crew->idle, (Token){});
        if (!chan_recv(crew->assigned, &job))
            break;
        crew->handle(job);
    }
    wg_done(&crew->workers);
}

void serve_until(chan(Job) jobs, chan(Token) quit, int limit, Handler *handle) {
    Crew crew = {.handle = handle, .idle = chan_make(Token, limit), .assigned = chan_make(Job, 0)};
    for (int i = 0; i < limit; i++) {
        wg_add(&crew.workers, 1);
        go(work, &crew);
    }
    for (;;) {
        chan_recv(crew.idle, nullptr);
        if (chan_select(on_recv(quit, nullptr), on_default) == 0)
            break;
        Job job;
        bool open;
        if (chan_select(on_recv(quit, nullptr), on_recv_ok(jobs, &job, &open)) == 0 || !open)
            break;
        chan_send(crew.assigned, job);
    }
    chan_close(crew.assigned);
    wg_wait(&crew.workers);
    chan_release(crew.idle);
    chan_release(crew.assigned);
}
