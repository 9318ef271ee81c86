// A table grows once, at its 128th key, by copying its slots and switching over. An insert that
// chose the old table and writes to it after its slot was copied is lost.
// Kind: atomicity violation, late in a long run
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { KEYS = 140, GROW_AT = 128, LATE_KEY = KEYS };

static pthread_rwlock_t growing = PTHREAD_RWLOCK_INITIALIZER;
static atomic_int tables[2][KEYS + 1], active;

static void insert(int key) {
    pthread_rwlock_rdlock(&growing);
    int table = atomic_load(&active);
#ifdef FIXED
    atomic_store(&tables[table][key], 1);
    pthread_rwlock_unlock(&growing);
#else
    pthread_rwlock_unlock(&growing);
    atomic_store(&tables[table][key], 1);
#endif
}

static void grow(void) {
    pthread_rwlock_wrlock(&growing);
    for (int key = 0; key <= KEYS; key++)
        if (atomic_load(&tables[0][key]))
            atomic_store(&tables[1][key], 1);
    atomic_store(&active, 1);
    pthread_rwlock_unlock(&growing);
}

static void *insert_one(void *) {
    insert(LATE_KEY);
    return nullptr;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, nullptr, insert_one, nullptr);
    for (int key = 0; key < KEYS; key++) {
        if (key == GROW_AT)
            grow();
        insert(key);
    }
    pthread_join(other, nullptr);
    assert(atomic_load(&tables[1][LATE_KEY]));
}
