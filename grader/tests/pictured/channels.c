// Main sends every job before it takes any result, so both channels fill.
#include "go.h"

typedef struct {
    int id;
    const char *name;
} Job;

static chan(Job) jobs;
static chan(int) results;

static void worker(void *arg) {
    Job job;
    while (chan_recv(jobs, &job))
        chan_send(results, job.id * 10);
}

int main(void) {
    const char *names[] = {"wash", "dry", "fold", "iron", "pack"};
    jobs = chan_make(Job, 2);
    results = chan_make(int, 1);
    go(worker, nullptr);
    for (int id = 1; id <= 5; id++)
        chan_send(jobs, ((Job){id, names[id - 1]}));
    chan_close(jobs);
}
