// A reader checks a "busy" flag before and after it copies a pair, where it needs a version. A
// whole update fits between its two reads; both threads have other work before and after.
// Kind: atomicity violation, depth 3
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { FIELDS = 8, CHORES = 25 };

static atomic_int version, fields[FIELDS], chores_done;

static void do_chores(int count) {
    for (int i = 0; i < count; i++)
        atomic_fetch_add(&chores_done, 1);
}

static void *update(void *) {
    do_chores(2 * CHORES);
    atomic_fetch_add(&version, 1);
    for (int i = 0; i < FIELDS; i++)
        atomic_store(&fields[i], 1);
    atomic_fetch_add(&version, 1);
    do_chores(CHORES);
    return nullptr;
}

int main(void) {
    pthread_t writer;
    pthread_create(&writer, nullptr, update, nullptr);
    do_chores(CHORES / 2);
    int before = atomic_load(&version);
    int first = atomic_load(&fields[0]);
    int last = atomic_load(&fields[FIELDS - 1]);
    int after = atomic_load(&version);
#ifdef FIXED
    bool valid = before % 2 == 0 && after == before;
#else
    bool valid = before % 2 == 0 && after % 2 == 0;
#endif
    assert(!valid || first == last);
    pthread_join(writer, nullptr);
}
