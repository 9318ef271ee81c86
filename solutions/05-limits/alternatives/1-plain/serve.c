// Step 1: a goroutine for each job, which waits for a slot.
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
    chan_send(a->server->slots, (Token){});
    a->server->handle(a->job);
    chan_recv(a->server->slots, nullptr);
    wg_done(&a->server->unfinished); // last, because serve may return at once
}

void serve(chan(Job) jobs, int limit, Handler *handle) {
    Server server = {.handle = handle, .slots = chan_make(Token, limit)};
    for (Job job; chan_recv(jobs, &job);) {
        wg_add(&server.unfinished, 1);
        go_copy(run, (Assignment){&server, job});
    }
    wg_wait(&server.unfinished);
    chan_release(server.slots);
}
