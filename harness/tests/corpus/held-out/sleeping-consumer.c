// A consumer finds its ring empty and only then says that it is asleep. Any later item wakes it, so
// it hangs only if the last of three hundred arrives in that gap.
// Kind: lost signal, late in a long run
// Verdict: deadlock
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { ITEMS = 300 };

static atomic_int produced;
static atomic_bool asleep;
static sem_t wake;

static void *consume(void *) {
    for (int consumed = 0; consumed < ITEMS;) {
        int available = atomic_load(&produced);
        if (available > consumed) {
            consumed++;
            continue;
        }
        atomic_store(&asleep, true);
#ifdef FIXED
        if (atomic_load(&produced) > consumed)
            continue;
#endif
        sem_wait(&wake);
    }
    return nullptr;
}

int main(void) {
    pthread_t consumer;
    sem_init(&wake, 0, 0);
    pthread_create(&consumer, nullptr, consume, nullptr);
    for (int i = 0; i < ITEMS; i++) {
        atomic_fetch_add(&produced, 1);
        if (atomic_exchange(&asleep, false))
            sem_post(&wake);
    }
    pthread_join(consumer, nullptr);
}
