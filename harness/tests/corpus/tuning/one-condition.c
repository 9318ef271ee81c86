// Producers and consumers of a bounded buffer share one condition variable, and signal it. Signals
// that keep waking the wrong kind leave everyone asleep.
// Kind: lost signal
// Verdict: deadlock
#include <pthread.h>

enum { SLOTS = 2, PAIRS = 4, ITEMS = 3 };

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int filled;

static void *move(void *direction) {
    int change = *(int *)direction;
    for (int i = 0; i < ITEMS; i++) {
        pthread_mutex_lock(&mu);
        while (filled + change < 0 || filled + change > SLOTS)
            pthread_cond_wait(&changed, &mu);
        filled += change;
#ifdef FIXED
        pthread_cond_broadcast(&changed);
#else
        pthread_cond_signal(&changed);
#endif
        pthread_mutex_unlock(&mu);
    }
    return nullptr;
}

int main(void) {
    static int directions[] = {+1, -1};
    pthread_t threads[2 * PAIRS];
    for (int i = 0; i < 2 * PAIRS; i++)
        pthread_create(&threads[i], nullptr, move, &directions[i % 2]);
    for (int i = 0; i < 2 * PAIRS; i++)
        pthread_join(threads[i], nullptr);
}
