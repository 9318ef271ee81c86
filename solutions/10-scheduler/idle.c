// Step 1: a channel of idle servers, and a goroutine for each call.
#include "scheduler.h"

typedef struct {
    Job job;
    chan(int) idle;
    int server, task;
} Call;

static void make_call(Call *call) {
    call->job.call(call->job.context, call->server, call->task);
    chan_send(call->idle, call->server);
}

void schedule_idle(const int *servers, int count, Job job) {
    chan(int) idle = chan_make(int, count); // room for all, so giving one back never blocks
    for (int i = 0; i < count; i++)
        chan_send(idle, servers[i]);

    for (int task = 0; task < job.tasks; task++) {
        Call call = {.job = job, .idle = idle, .task = task};
        chan_recv(idle, &call.server);
        go_copy(make_call, call);
    }

    // Once every server has come back, no call is under way.
    for (int i = 0; i < count; i++)
        chan_recv(idle, nullptr);
    chan_release(idle);
}
