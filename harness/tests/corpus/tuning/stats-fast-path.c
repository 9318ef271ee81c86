// A thread that finds the lock taken three times running gives up and adds to the total without it.
// Kind: data race on a rare path
// Verdict: race
#include <assert.h>
#include <pthread.h>

enum { THREADS = 2, SAMPLES = 4, TRIES = 3 };

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static int total;

static void add(int sample) {
    bool locked = false;
    for (int i = 0; i < TRIES && !locked; i++)
        locked = pthread_mutex_trylock(&mu) == 0;
#ifdef FIXED
    if (!locked)
        locked = pthread_mutex_lock(&mu) == 0;
#endif
    total += sample;
    if (locked)
        pthread_mutex_unlock(&mu);
}

static void *measure(void *) {
    for (int i = 0; i < SAMPLES; i++)
        add(1);
    return nullptr;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], nullptr, measure, nullptr);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], nullptr);
    assert(total == THREADS * SAMPLES);
}
