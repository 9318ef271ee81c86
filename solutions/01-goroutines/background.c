// Step 1: sort a list in the background.
#include "goroutines.h"

typedef struct {
    List *list;
    chan(bool) done;
} Job;

static void sort_job(Job *job) {
    sort_list(job->list);
    chan_send(job->done, true);
}

void sort_and_draw(List *list) {
    Job job = {.list = list, .done = chan_make(bool, 0)};
    go(sort_job, &job);
    draw_window();
    chan_recv(job.done, nullptr); // until then the goroutine uses `job`, a local of this function
    chan_release(job.done);
}
