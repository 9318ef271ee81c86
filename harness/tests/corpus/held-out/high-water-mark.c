// Thirty threads raise a maximum with a load and a store. It ends wrong only if a smaller value is
// stored over the greatest, and the threads with the greatest start last.
// Kind: atomicity violation, depth 2, in a crowd
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { PROBES = 30, TOP = 15, PINGS = 4 };

static atomic_int highest, pings;

static void *probe(void *argument) {
    int latency = *(int *)argument;
    for (int i = 0; i < PINGS * (latency == TOP); i++)
        atomic_fetch_add(&pings, 1);
    int seen = atomic_load(&highest);
#ifdef FIXED
    while (latency > seen && !atomic_compare_exchange_weak(&highest, &seen, latency)) {
    }
#else
    if (latency > seen)
        atomic_store(&highest, latency);
#endif
    return nullptr;
}

int main(void) {
    int latencies[PROBES];
    pthread_t threads[PROBES];
    for (int i = 0; i < PROBES; i++) {
        latencies[i] = i < PROBES - 10 ? i % TOP : TOP;
        pthread_create(&threads[i], nullptr, probe, &latencies[i]);
    }
    for (int i = 0; i < PROBES; i++)
        pthread_join(threads[i], nullptr);
    assert(atomic_load(&highest) == TOP);
}
