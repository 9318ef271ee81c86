// A front end needs just one of four resolvers, which are started before it. It fails if it loads
// all its modules before any of them has come up.
// Kind: order violation, depth 1
// Verdict: wrong
#include <assert.h>
#include <stdatomic.h>
#include <threads.h>

enum { SERVICES = 5, MODULES = 12 };

static atomic_int up, modules;

static int start_resolver(void *unused) {
    atomic_fetch_add(&up, 1);
    return 0;
}

static int start_front_end(void *unused) {
    for (int i = 0; i < MODULES; i++)
        atomic_fetch_add(&modules, 1);
#ifdef FIXED
    while (atomic_load(&up) == 0)
        thrd_yield();
#endif
    assert(atomic_load(&up) > 0);
    return 0;
}

int main(void) {
    thrd_t threads[SERVICES];
    for (int i = 0; i < SERVICES; i++)
        thrd_create(&threads[i], i < SERVICES - 1 ? start_resolver : start_front_end, NULL);
    for (int i = 0; i < SERVICES; i++)
        thrd_join(threads[i], NULL);
}
