// Step 1: sort a list in the background. There are three lines to write.
#include "goroutines.h"
#include "todo.h"

// All that the goroutine needs. It takes one pointer, so its arguments travel in a struct.
typedef struct {
    List *list;
    chan(bool) done;
} Job;

static void sort_job(Job *job) {
    sort_list(job->list);
    // TODO 2: say that the list is sorted, by sending true on job->done.
}

void sort_and_draw(List *list) {
    Job job = {.list = list, .done = chan_make(bool, 0)};

    // TODO 1: this ordinary call keeps the window waiting. Start it as a goroutine instead.
    sort_job(&job);

    draw_window();

    // TODO 3: replace the next line with one that waits for the sort, by receiving from job.done.
    todo("write the three lines marked TODO; the third takes the place of this one");

    chan_release(job.done);
}
