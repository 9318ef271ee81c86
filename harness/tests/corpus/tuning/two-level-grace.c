// A writer flips the epoch once and waits for that epoch's readers before it reuses a buffer. A
// reader that stalls with the old epoch is counted on the wrong side, and the second update
// overwrites what it is reading.
// Kind: atomicity violation, depth 4
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { RETIRED = -1, UPDATES = 2, REQUESTS = 10 };

static atomic_int epoch, readers[2], current, buffers[UPDATES + 1], served;

static void wait_for_readers(void) {
    int old = atomic_fetch_xor(&epoch, 1);
    while (atomic_load(&readers[old]) > 0)
        sched_yield();
}

static void *update(void *) {
    for (int next = 1; next <= UPDATES; next++) {
        int old = atomic_exchange(&current, next);
        wait_for_readers();
#ifdef FIXED
        wait_for_readers();
#endif
        atomic_store(&buffers[old], RETIRED);
    }
    return nullptr;
}

static void *serve(void *) {
    for (int i = 0; i < REQUESTS; i++)
        atomic_fetch_add(&served, 1);
    int side = atomic_load(&epoch);
    atomic_fetch_add(&readers[side], 1);
    int buffer = atomic_load(&current);
    assert(atomic_load(&buffers[buffer]) != RETIRED);
    atomic_fetch_sub(&readers[side], 1);
    return nullptr;
}

int main(void) {
    pthread_t writer, reader;
    pthread_create(&reader, nullptr, serve, nullptr);
    pthread_create(&writer, nullptr, update, nullptr);
    pthread_join(writer, nullptr);
    pthread_join(reader, nullptr);
}
