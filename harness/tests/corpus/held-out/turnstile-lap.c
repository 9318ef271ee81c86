// A barrier made of one turnstile is used again and again. Of twenty threads, one that does a whole
// round's work before the last has left gets through twice.
// Kind: order violation, in a crowd
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { THREADS = 20, ROUNDS = 2, CELLS = 6 };

static atomic_int arrived, cells, finished[ROUNDS];
static sem_t gates[2];

static void barrier(int round) {
#ifdef FIXED
    sem_t *gate = &gates[round % 2];
#else
    sem_t *gate = &gates[0];
#endif
    if (atomic_fetch_add(&arrived, 1) % THREADS == THREADS - 1)
        for (int i = 0; i < THREADS; i++)
            sem_post(gate);
    sem_wait(gate);
}

static void *compute(void *) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < round * CELLS; i++)
            atomic_fetch_add(&cells, 1);
        atomic_fetch_add(&finished[round], 1);
        barrier(round);
        assert(atomic_load(&finished[round]) == THREADS);
    }
    return nullptr;
}

int main(void) {
    pthread_t threads[THREADS];
    sem_init(&gates[0], 0, 0);
    sem_init(&gates[1], 0, 0);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], nullptr, compute, nullptr);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], nullptr);
}
