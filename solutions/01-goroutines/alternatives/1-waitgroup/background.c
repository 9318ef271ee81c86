// Both halves get a goroutine, and a WaitGroup counts them.
#include "goroutines.h"

typedef struct {
    List *list;
    WaitGroup running;
} Job;

static void sort_job(Job *job) {
    sort_list(job->list);
    wg_done(&job->running);
}

static void draw_job(Job *job) {
    draw_window();
    wg_done(&job->running);
}

void sort_and_draw(List *list) {
    Job job = {.list = list};
    wg_add(&job.running, 2);
    go(sort_job, &job);
    go(draw_job, &job);
    wg_wait(&job.running);
}
