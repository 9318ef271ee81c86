// A counter is kept in two halves, and the carry is a second store. A monitor that is told to look
// at count 490 must read the low half before the carry at 512 and the high half after it.
// Kind: atomicity violation, late in a long run
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { BASE = 512, LOOK_AT = 490, EVENTS = 600 };

static atomic_int low, high;
static sem_t look;

static void *monitor(void *) {
    sem_wait(&look);
#ifdef FIXED
    int highs = atomic_load(&high);
    int lows = atomic_load(&low);
#else
    int lows = atomic_load(&low);
    int highs = atomic_load(&high);
#endif
    assert(highs * BASE + lows <= EVENTS); // it may lag, but never runs ahead
    return nullptr;
}

int main(void) {
    pthread_t thread;
    sem_init(&look, 0, 0);
    pthread_create(&thread, nullptr, monitor, nullptr);
    for (int count = 1; count <= EVENTS; count++) {
        atomic_store(&low, count % BASE);
        if (count % BASE == 0)
            atomic_fetch_add(&high, 1);
        if (count == LOOK_AT)
            sem_post(&look);
    }
    pthread_join(thread, nullptr);
}
