// Takes the slot before the job, and needs no WaitGroup: whoever holds every slot is alone.
#include "jobs.h"

typedef struct {
    Handler *handle;
    chan(Token) slots;
    Job job;
} Assignment;

static void run(Assignment *a) {
    a->handle(a->job);
    chan_recv(a->slots, nullptr);
}

void serve(chan(Job) jobs, int limit, Handler *handle) {
    Assignment a = {.handle = handle, .slots = chan_make(Token, limit)};
    for (;;) {
        chan_send(a.slots, (Token){});
        if (!chan_recv(jobs, &a.job))
            break;
        go_copy(run, a);
    }
    for (int held = 1; held < limit; held++)
        chan_send(a.slots, (Token){});
    chan_release(a.slots);
}
