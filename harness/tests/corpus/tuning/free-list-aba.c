// A lock-free free list compares only the head's index. One thread stalls before its swap while
// another takes two blocks and returns the first, so a block that is in use becomes the head.
// Kind: atomicity violation, depth 3
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { BLOCKS = 8, INDEX = 0xFF };
#ifdef FIXED
enum { VERSION = 0x100 };
#else
enum { VERSION = 0 };
#endif

static atomic_int head, next[BLOCKS];
static atomic_bool in_use[BLOCKS];

static bool swap_head(int seen, int block) {
    return atomic_compare_exchange_strong(&head, &seen, (seen & ~INDEX) + VERSION + block);
}

static int take(void) {
    int seen;
    do
        seen = atomic_load(&head);
    while (!swap_head(seen, atomic_load(&next[seen & INDEX])));
    bool taken = atomic_exchange(&in_use[seen & INDEX], true);
    assert(!taken);
    return seen & INDEX;
}

static void give_back(int block) {
    atomic_store(&in_use[block], false);
    int seen;
    do {
        seen = atomic_load(&head);
        atomic_store(&next[block], seen & INDEX);
    } while (!swap_head(seen, block));
}

static void *shrink_to_one(void *) {
    int first = take();
    take();
    give_back(first);
    return nullptr;
}

int main(void) {
    for (int i = 0; i < BLOCKS; i++)
        atomic_store(&next[i], (i + 1) % BLOCKS);
    pthread_t other;
    pthread_create(&other, nullptr, shrink_to_one, nullptr);
    take();
    take();
    pthread_join(other, nullptr);
}
