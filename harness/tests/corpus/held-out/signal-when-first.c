// A queue signals only when it goes from empty to one job. With two workers asleep and two jobs
// that need each other, the second worker is never woken if both jobs are in before the first runs.
// Kind: lost signal
// Verdict: deadlock
#include <pthread.h>
#include <stdatomic.h>

enum { WORKERS = 2, WARM_UP = 15 };

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t not_empty = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t exchange;
static atomic_int warmed;
static int jobs;

static void *work(void *) {
    for (int i = 0; i < WARM_UP; i++)
        atomic_fetch_add(&warmed, 1);
    pthread_mutex_lock(&mu);
    while (jobs == 0)
        pthread_cond_wait(&not_empty, &mu);
    jobs--;
    pthread_mutex_unlock(&mu);
    pthread_barrier_wait(&exchange);
    return nullptr;
}

static void submit(void) {
    pthread_mutex_lock(&mu);
#ifdef FIXED
    jobs++;
    pthread_cond_signal(&not_empty);
#else
    if (jobs++ == 0)
        pthread_cond_signal(&not_empty);
#endif
    pthread_mutex_unlock(&mu);
}

int main(void) {
    pthread_t workers[WORKERS];
    pthread_barrier_init(&exchange, nullptr, WORKERS);
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], nullptr, work, nullptr);
    for (int i = 0; i < WORKERS; i++)
        submit();
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], nullptr);
}
