// Steps 1 to 3: a pool of goroutines.
#include "pool.h"

#include <stdlib.h>

#include "list.h"
#include "todo.h"

struct Pool {
    int capacity;
    int64_t idle_limit; // not needed until step 2
    // TODO (step 1): add what it takes to find an idle worker, and to wait for one.
};

Pool *pool_new(int capacity, int64_t idle_limit) {
    Pool *p = calloc(1, sizeof *p);
    p->capacity = capacity;
    p->idle_limit = idle_limit;
    return p;
}

PoolResult pool_submit(Pool *p, Job job) {
    // TODO (step 1): a worker runs the job with job.run(job.arg).
    todo("give the job to an idle worker, or else start one, or else wait until one is free");
}

void pool_free(Pool *p) {
    // TODO (step 1)
    todo("wait for the jobs, end the workers, and free the pool");
}

PoolResult pool_try_submit(Pool *p, Job job) {
    // TODO (step 2): also make a worker end when it has been idle for idle_limit.
    todo("do as pool_submit does, but return POOL_FULL where it would wait");
}

void pool_resize(Pool *p, int capacity) {
    // TODO (step 3)
    todo("set the capacity, let waiting callers use any new room, and end the workers left over");
}

void pool_release(Pool *p) {
    // TODO (step 3)
    todo("turn away new jobs and waiting callers, and wait for the jobs that were accepted");
}
