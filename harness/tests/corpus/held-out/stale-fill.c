// A cache miss reads the database and fills the cache. A writer deletes the entry both before and
// after its update, so a stale fill must read between the first two and land after the third. The
// entry is a miss only after the first delete.
// Kind: atomicity violation, depth 4
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { MISSING = 0, LOOKUPS = 10, LOG_RECORDS = 20 };

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static int database = 1, cached = 1;
static atomic_int generation, logged;

static int get(const int *cell) {
    pthread_mutex_lock(&mu);
    int value = *cell;
    pthread_mutex_unlock(&mu);
    return value;
}

static void set(int *cell, int value) {
    pthread_mutex_lock(&mu);
    *cell = value;
    atomic_fetch_add(&generation, 1);
    pthread_mutex_unlock(&mu);
}

static void *look_up(void *) {
    for (int i = 0; i < LOOKUPS; i++) {
        if (get(&cached) != MISSING)
            continue;
#ifdef FIXED
        int before = atomic_load(&generation);
        int value = get(&database);
        pthread_mutex_lock(&mu);
        if (atomic_load(&generation) == before)
            cached = value;
        pthread_mutex_unlock(&mu);
#else
        set(&cached, get(&database));
#endif
    }
    return nullptr;
}

static void write_log(void) {
    for (int i = 0; i < LOG_RECORDS; i++)
        atomic_fetch_add(&logged, 1);
}

int main(void) {
    pthread_t reader;
    pthread_create(&reader, nullptr, look_up, nullptr);
    write_log();
    set(&cached, MISSING);
    set(&database, 2);
    write_log();
    set(&cached, MISSING);
    pthread_join(reader, nullptr);
    assert(cached == MISSING || cached == database);
}
