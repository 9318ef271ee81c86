// The stop flag is set and signalled without the mutex, so the signal can fall between the worker's
// check and its wait.
// Kind: lost signal
// Verdict: deadlock
#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_bool stopping;
static int jobs;

static void *work(void *) {
    pthread_mutex_lock(&mu);
    while (!atomic_load(&stopping)) {
        if (jobs > 0)
            jobs--;
        else
            pthread_cond_wait(&changed, &mu);
    }
    pthread_mutex_unlock(&mu);
    return nullptr;
}

int main(void) {
    pthread_t worker;
    pthread_create(&worker, nullptr, work, nullptr);
    for (int i = 0; i < 10; i++) {
        pthread_mutex_lock(&mu);
        jobs++;
        pthread_cond_signal(&changed);
        pthread_mutex_unlock(&mu);
    }
#ifdef FIXED
    pthread_mutex_lock(&mu);
    atomic_store(&stopping, true);
    pthread_mutex_unlock(&mu);
#else
    atomic_store(&stopping, true);
#endif
    pthread_cond_signal(&changed);
    pthread_join(worker, nullptr);
}
