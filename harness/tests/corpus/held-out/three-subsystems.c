// A journal, a page cache and an allocator each call the next with their own lock held, on one
// request out of many. No two of them can deadlock; all three can.
// Kind: lock order
// Verdict: deadlock
#include <pthread.h>

enum { SUBSYSTEMS = 3, REQUESTS = 12 };

typedef struct {
    pthread_mutex_t mu;
    int slow_request, served;
} Subsystem;

static Subsystem all[SUBSYSTEMS] = {{PTHREAD_MUTEX_INITIALIZER, 2, 0},
                                    {PTHREAD_MUTEX_INITIALIZER, 9, 0},
                                    {PTHREAD_MUTEX_INITIALIZER, 5, 0}};

static void serve(Subsystem *s, bool slow) {
    Subsystem *next = &all[(s - all + 1) % SUBSYSTEMS];
    pthread_mutex_lock(&s->mu);
    s->served++;
#ifdef FIXED
    pthread_mutex_unlock(&s->mu);
#endif
    if (slow)
        serve(next, false);
#ifndef FIXED
    pthread_mutex_unlock(&s->mu);
#endif
}

static void *run(void *subsystem) {
    Subsystem *s = subsystem;
    for (int i = 0; i < REQUESTS; i++)
        serve(s, i == s->slow_request);
    return nullptr;
}

int main(void) {
    pthread_t threads[SUBSYSTEMS];
    for (int i = 0; i < SUBSYSTEMS; i++)
        pthread_create(&threads[i], nullptr, run, &all[i]);
    for (int i = 0; i < SUBSYSTEMS; i++)
        pthread_join(threads[i], nullptr);
}
