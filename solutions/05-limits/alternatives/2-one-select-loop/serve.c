// No semaphore: serve counts the running jobs itself, and listens to `jobs` only while it has room.
#include "jobs.h"

typedef struct {
    Handler *handle;
    Job job;
    chan(Token) finished;
} Assignment;

static void run(Assignment *a) {
    a->handle(a->job);
    chan_send(a->finished, (Token){});
}

void serve(chan(Job) jobs, int limit, Handler *handle) {
    chan(Token) finished = chan_make(Token, 0);
    bool open = true;
    for (int running = 0; open || running > 0;) {
        Job job;
        chan(Job) source = open && running < limit ? jobs : nullptr;
        if (chan_select(on_recv_ok(source, &job, &open), on_recv(finished, nullptr)) == 1) {
            running--;
        } else if (open) {
            running++;
            go_copy(run, (Assignment){handle, job, finished});
        }
    }
    chan_release(finished);
}
