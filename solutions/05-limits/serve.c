// Steps 1 and 2: a goroutine for each job, started only once the job has a slot.
#include "jobs.h"

// What the goroutines of one server share.
typedef struct {
    Handler *handle;
    WaitGroup unfinished;
    chan(Token) slots; // holds a token for each job that is running
} Server;

typedef struct {
    Server *server;
    Job job;
} Assignment;

static void run(Assignment *a) {
    a->server->handle(a->job);
    chan_recv(a->server->slots, nullptr);
    wg_done(&a->server->unfinished); // last, because serve may return at once
}

void serve(chan(Job) jobs, int limit, Handler *handle) {
    Server server = {.handle = handle, .slots = chan_make(Token, limit)};
    for (Job job; chan_recv(jobs, &job);) {
        chan_send(server.slots, (Token){});
        wg_add(&server.unfinished, 1);
        go_copy(run, (Assignment){&server, job});
    }
    wg_wait(&server.unfinished);
    chan_release(server.slots);
}
