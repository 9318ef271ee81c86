// What the tests of step 4 share.
#pragma once

#include "limiter.h"
#include "load.h"

// Starts jobs first to end - 1.
typedef struct {
    Limiter *limiter;
    Load *load;
    int first, end;
} Starter;

static inline void start_jobs(Starter *s) {
    for (int id = s->first; id < s->end; id++)
        limiter_go(s->limiter, do_chore, &s->load->chores[id]);
}

static inline void wait_for_jobs(Limiter *l) {
    doing("in limiter_wait, with every job able to finish");
    limiter_wait(l);
}

static inline void free_limiter(Limiter *l) {
    doing("freeing a limiter whose functions have all been waited for");
    limiter_free(l);
}

// Starts jobs of one second each, which must take as many seconds as the limit makes necessary.
static inline void check_round(Limiter *l, int limit, int count) {
    Load *load = load_new(limit, count, SECOND);
    int64_t began = time_now();
    doing("starting %d function(s) by limiter_go, with a limit of %d", count, limit);
    start_jobs(&(Starter){l, load, 0, count});
    wait_for_jobs(l);
    expect_done(load, count);
    expect_time(time_now() - began, (count + limit - 1) / limit * SECOND,
                "the time for %d jobs of 1s each, %d at a time", count, limit);
    free(load);
}
