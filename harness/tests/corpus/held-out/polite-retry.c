// Two threads each take their own lock, try the other's, and back off if it is taken. They give up
// after eight tries, which they can both use up only by moving in step.
// Kind: starvation in step
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { TRIES = 8 };

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static atomic_int swaps;

static void *swap(void *side) {
    int own = *(int *)side;
#ifdef FIXED
    own = 0;
#endif
    for (int i = 0; i < TRIES; i++) {
        pthread_mutex_lock(&locks[own]);
        bool both = pthread_mutex_trylock(&locks[1 - own]) == 0;
        if (both) {
            atomic_fetch_add(&swaps, 1);
            pthread_mutex_unlock(&locks[1 - own]);
        }
        pthread_mutex_unlock(&locks[own]);
        if (both)
            break;
    }
    return nullptr;
}

int main(void) {
    int sides[2] = {0, 1};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], nullptr, swap, &sides[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], nullptr);
    assert(atomic_load(&swaps) > 0);
}
