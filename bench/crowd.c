// THREADS threads each add to a total ROUNDS times. With LOSE, an update can be lost.
#include <assert.h>
#include <pthread.h>

#ifndef THREADS
#define THREADS 2
#define ROUNDS 2
#endif

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static int total;

static void *add(void *) {
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&mu);
        int seen = total;
#ifdef LOSE
        pthread_mutex_unlock(&mu);
        pthread_mutex_lock(&mu);
#endif
        total = seen + 1;
        pthread_mutex_unlock(&mu);
    }
    return nullptr;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], nullptr, add, nullptr);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], nullptr);
    assert(total == THREADS * ROUNDS);
    return 0;
}
