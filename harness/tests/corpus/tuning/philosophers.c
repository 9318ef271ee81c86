// Twenty philosophers each take the left fork first. They starve only if all twenty hold one fork.
// Kind: lock order, in a crowd
// Verdict: deadlock
#include <pthread.h>

enum { SEATS = 20 };

static pthread_mutex_t forks[SEATS];

static void *dine(void *seat) {
    pthread_mutex_t *first = seat;
    pthread_mutex_t *second = &forks[(first - forks + 1) % SEATS];
#ifdef FIXED
    if (second < first) {
        first = second;
        second = seat;
    }
#endif
    pthread_mutex_lock(first);
    pthread_mutex_lock(second);
    pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
    return nullptr;
}

int main(void) {
    pthread_t threads[SEATS];
    for (int i = 0; i < SEATS; i++)
        pthread_mutex_init(&forks[i], nullptr);
    for (int i = 0; i < SEATS; i++)
        pthread_create(&threads[i], nullptr, dine, &forks[i]);
    for (int i = 0; i < SEATS; i++)
        pthread_join(threads[i], nullptr);
}
