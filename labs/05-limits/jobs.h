// Servers that take jobs from a channel and run only so many at once.
#pragma once

#include "go.h"

typedef struct {
    int id;     // any int
    void *data; // belongs to whoever sent the job, and may be nullptr
} Job;

// Does one job. It may take a long time, and is safe to call from many goroutines at once.
typedef void Handler(Job job);

// Both servers below promise this, for any `limit` of 1 or more:
//
// - handle is called exactly once for each job that the server takes from `jobs`, in any order.
// - At most `limit` calls run at once. While fewer are running, a job that waits starts at once.
// - With nothing to do, the server blocks. It does not spin or poll.
// - It returns only after every call of handle has returned, and has freed whatever it made. The
//   channels that it was given stay the caller's: it neither closes nor releases them.
// - Two servers share nothing.

// ---- Steps 1 and 2 ----

// Handles jobs until `jobs` is closed and empty.
//
// From step 2 on, jobs that cannot start yet wait in `jobs`. The server holds at most limit + 1
// unfinished jobs, and has at most limit + 1 goroutines that are working or waiting.
void serve(chan(Job) jobs, int limit, Handler *handle);

// ---- Step 3 ----

// Handles jobs until `jobs` is closed and empty, or the caller closes `quit`. It starts at most
// limit + 1 goroutines in all, however many jobs come.
//
// It takes a job only when a worker is free to start it, and quit comes before waiting jobs: if
// `quit` is closed before the call, or while all the workers are busy, no further job is taken.
void serve_until(chan(Job) jobs, chan(Token) quit, int limit, Handler *handle);
