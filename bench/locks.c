// THREADS threads each take one lock TIMES times. The orders that matter are the orders of taking.
#include <assert.h>
#include <pthread.h>

#ifndef THREADS
#define THREADS 3
#define TIMES 2
#endif

static pthread_mutex_t lock;
static int count;

static void *work(void *unused) {
    for (int i = 0; i < TIMES; i++) {
        pthread_mutex_lock(&lock);
        count++;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void) {
    pthread_t threads[THREADS];
    pthread_mutex_init(&lock, 0);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], 0);
    assert(count == THREADS * TIMES);
}
