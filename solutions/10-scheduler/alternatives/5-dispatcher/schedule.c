// No workers: the caller pairs waiting tasks with idle servers, and starts a goroutine for each
// call. Idle servers take turns, so one that always fails cannot keep a task.
#include <stdlib.h>
#include <string.h>

#include "scheduler.h"

typedef struct {
    int *items;
    int count;
} Line;

static void join(Line *line, int item) {
    line->items = reallocarray(line->items, line->count + 1, sizeof *line->items);
    line->items[line->count++] = item;
}

static int take_first(Line *line) {
    int first = line->items[0];
    memmove(line->items, line->items + 1, --line->count * sizeof *line->items);
    return first;
}

typedef struct {
    int server, task;
    bool succeeded;
} Attempt;

typedef struct {
    Job job;
    chan(Attempt) ended;
    Attempt attempt;
} Call;

static void make_call(Call *call) {
    Attempt a = call->attempt;
    a.succeeded = call->job.call(call->job.context, a.server, a.task);
    chan_send(call->ended, a);
}

void schedule(chan(int) servers, Job job) {
    chan(Attempt) ended = chan_make(Attempt, 0);
    Line idle = {}, failed = {};
    for (int untried = job.tasks, left = job.tasks; left > 0;) {
        while (idle.count > 0 && failed.count + untried > 0) {
            int task = failed.count > 0 ? take_first(&failed) : --untried;
            go_copy(make_call, (Call){job, ended, {take_first(&idle), task}});
        }
        Attempt a;
        int server;
        bool open;
        if (chan_select(on_recv(ended, &a), on_recv_ok(servers, &server, &open)) == 0) {
            join(&idle, a.server);
            if (a.succeeded)
                left--;
            else
                join(&failed, a.task);
        } else if (open) {
            join(&idle, server);
        } else {
            servers = nullptr;
        }
    }
    free(idle.items);
    free(failed.items);
    chan_release(ended);
}
