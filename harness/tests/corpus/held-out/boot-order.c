// A front end needs just one of four resolvers, which are started before it. It fails if it loads
// all its modules before any of them has come up.
// Kind: order violation, depth 1
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { SERVICES = 5, MODULES = 12 };

static atomic_int up, modules;

static void *start_resolver(void *) {
    atomic_fetch_add(&up, 1);
    return nullptr;
}

static void *start_front_end(void *) {
    for (int i = 0; i < MODULES; i++)
        atomic_fetch_add(&modules, 1);
#ifdef FIXED
    while (atomic_load(&up) == 0)
        sched_yield();
#endif
    assert(atomic_load(&up) > 0);
    return nullptr;
}

int main(void) {
    pthread_t threads[SERVICES];
    for (int i = 0; i < SERVICES; i++)
        pthread_create(&threads[i], nullptr, i < SERVICES - 1 ? start_resolver : start_front_end,
                       nullptr);
    for (int i = 0; i < SERVICES; i++)
        pthread_join(threads[i], nullptr);
}
