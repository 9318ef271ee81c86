// A cache's put calls the public evict, which locks again. The cache is full only when the cleaner
// has fallen eight entries behind.
// Kind: double lock
// Verdict: deadlock
#include <pthread.h>

enum { CAPACITY = 8, PUTS = 12 };

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static int entries;

static void evict_locked(void) {
    entries = 0;
}

static void evict(void) {
    pthread_mutex_lock(&mu);
    evict_locked();
    pthread_mutex_unlock(&mu);
}

static void put(void) {
    pthread_mutex_lock(&mu);
    if (entries == CAPACITY) {
#ifdef FIXED
        evict_locked();
#else
        evict();
#endif
    }
    entries++;
    pthread_mutex_unlock(&mu);
}

static void *cleaner(void *) {
    for (int i = 0; i < PUTS; i++)
        evict();
    return nullptr;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, nullptr, cleaner, nullptr);
    for (int i = 0; i < PUTS; i++)
        put();
    pthread_join(thread, nullptr);
}
