// A standby takes over a lease that it has seen idle twice. The holder must renew between the first
// look and the second, and again between the second and the takeover; the rest is bookkeeping.
// Kind: atomicity violation, depth 4
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { IDLE, BUSY, TAKEN };

static atomic_int lease, renewals, records;

static void keep_records(int count) {
    for (int i = 0; i < count; i++)
        atomic_fetch_add(&records, 1);
}

static void *hold(void *) {
    for (int round = 0; round < 2; round++) {
        keep_records(12);
        int idle = IDLE;
        if (!atomic_compare_exchange_strong(&lease, &idle, BUSY))
            return nullptr;
        atomic_fetch_add(&renewals, 1);
        int state = atomic_exchange(&lease, IDLE);
        assert(state == BUSY);
    }
    return nullptr;
}

int main(void) {
    pthread_t holder;
    pthread_create(&holder, nullptr, hold, nullptr);
    int first_look = atomic_load(&renewals);
    keep_records(4);
    bool has_renewed = atomic_load(&renewals) > first_look;
    int state = atomic_load(&lease);
    if (has_renewed && state == IDLE) { // it has just done its work, so it must be resting
#ifdef FIXED
        atomic_compare_exchange_strong(&lease, &state, TAKEN);
#else
        atomic_store(&lease, TAKEN);
#endif
    }
    pthread_join(holder, nullptr);
}
