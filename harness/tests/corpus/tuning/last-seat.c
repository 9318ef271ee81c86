// A booking checks for a free seat and takes it under two holds of the lock. Only the last seat can
// be sold twice.
// Kind: atomicity violation, depth 2
// Verdict: wrong
#include <assert.h>
#include <pthread.h>

enum { AGENTS = 3, REQUESTS = 10 };

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static int seats = AGENTS * REQUESTS - 1;

static void *book(void *) {
    for (int i = 0; i < REQUESTS; i++) {
        pthread_mutex_lock(&mu);
        bool available = seats > 0;
#ifndef FIXED
        pthread_mutex_unlock(&mu);
        pthread_mutex_lock(&mu);
#endif
        seats -= available;
        pthread_mutex_unlock(&mu);
    }
    return nullptr;
}

int main(void) {
    pthread_t agents[AGENTS];
    for (int i = 0; i < AGENTS; i++)
        pthread_create(&agents[i], nullptr, book, nullptr);
    for (int i = 0; i < AGENTS; i++)
        pthread_join(agents[i], nullptr);
    assert(seats == 0);
}
