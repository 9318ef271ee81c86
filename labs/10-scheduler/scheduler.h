// A scheduler: it has a number of tasks carried out by a number of servers.
#pragma once

#include "go.h"

// What is to be done. A Job is small, and may be copied.
typedef struct {
    int tasks; // they are numbered from 0 to tasks - 1; there may be none

    // Has one server carry out one task, and blocks until it has. Pass the job's own `context`.
    // Returns false if the attempt failed, which never happens before step 4.
    bool (*call)(void *context, int server, int task);
    void *context;
} Job;

// Goroutines that a scheduler may have beyond one for each server. Most designs need two or fewer.
constexpr int SPARE_GOROUTINES = 4;

// A server is named by an int, which may be any number, and no two have the same. Every scheduler
// below makes these promises:
//
// - Each task succeeds exactly once, however many tasks and servers there are. The order is yours.
// - A server has one call at a time.
// - No server is idle while a task is waiting.
// - A task that is waiting for its first call has no goroutine of its own.
// - It returns as soon as the last task has succeeded, and the caller may then read whatever the
//   calls wrote.
// - To wait, it blocks. It does not spin, poll or sleep, and it sets no timer.
// - Its goroutines all end, and jobs that run at the same time share nothing.

// ---- Steps 1 and 2: a fixed list of `count` servers, which is at least 1 ----

// May start a goroutine for each task, but only once there is a server for it.
void schedule_idle(const int *servers, int count, Job job);

// Starts at most count + SPARE_GOROUTINES goroutines in all, however many tasks there are.
void schedule_workers(const int *servers, int count, Job job);

// ---- Steps 3 to 5: servers that arrive ----

// Step 3. Each server arrives once on `servers`, at any time, and is idle from then on. If there
// are tasks, at least one will come. The caller closes the channel when no more will, which may be
// early in the job, or only after schedule has returned. Your goroutines may live until then.
//
// Step 4. A task whose call fails is waiting again, at once, and its server is idle again. There is
// no limit on attempts. Some servers may fail every call, and the job must still finish as long as
// one does not. A call that fails takes time, so there is no need to pause after it.
//
// Step 5. The caller may never close `servers`. Once schedule has returned, it does not use that
// channel again, its goroutines end without waiting for anything, and all that it made is freed.
// Servers that it took during the job are not given back.
void schedule(chan(int) servers, Job job);
