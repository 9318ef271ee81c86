// main sets the output's descriptor after it starts the worker, which first needs it thirty steps
// later.
// Kind: order violation, depth 1
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int output = -1, parsed;

static void *work(void *) {
    for (int line = 0; line < 30; line++)
        atomic_fetch_add(&parsed, 1);
    assert(atomic_load(&output) >= 0);
    return nullptr;
}

int main(void) {
    pthread_t worker;
#ifdef FIXED
    atomic_store(&output, 1);
#endif
    pthread_create(&worker, nullptr, work, nullptr);
    atomic_store(&output, 1);
    pthread_join(worker, nullptr);
}
