// The bakery lock without its "choosing" flags. Two threads draw the same number; the second goes
// in before the first has shown its own, and is still inside when the first wins the tie.
// Kind: atomicity violation, depth 3
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { THREADS = 2, ERRANDS = 14 };

static atomic_int number[THREADS], choosing[THREADS], inside, errands;

static void lock(int me, int other) {
    atomic_store(&choosing[me], 1);
    int mine = atomic_load(&number[other]) + 1;
    atomic_store(&number[me], mine);
    atomic_store(&choosing[me], 0);
#ifdef FIXED
    while (atomic_load(&choosing[other]))
        sched_yield();
#endif
    for (;;) {
        int theirs = atomic_load(&number[other]);
        if (theirs == 0 || theirs > mine || (theirs == mine && other > me))
            return;
        sched_yield();
    }
}

static void *shop(void *id) {
    int me = *(int *)id;
    for (int i = 0; i < me * ERRANDS; i++)
        atomic_fetch_add(&errands, 1);
    lock(me, 1 - me);
    int others = atomic_fetch_add(&inside, 1);
    assert(others == 0);
    atomic_fetch_sub(&inside, 1);
    atomic_store(&number[me], 0);
    return nullptr;
}

int main(void) {
    int ids[THREADS] = {0, 1};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], nullptr, shop, &ids[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], nullptr);
}
