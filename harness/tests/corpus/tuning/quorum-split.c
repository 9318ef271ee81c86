// Twenty-one voters each add to the tally, and then read it again to see if theirs made the quorum.
// Several can think so, and the fourth overflows the table of leaders.
// Kind: atomicity violation, depth 4, in a crowd
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { VOTERS = 21, QUORUM = 11, SEATS = 3, BALLOT_CHECKS = 3 };

static atomic_int tally, leaders, checks;

static void *vote(void *) {
    for (int i = 0; i < BALLOT_CHECKS; i++)
        atomic_fetch_add(&checks, 1);
#ifdef FIXED
    int votes = atomic_fetch_add(&tally, 1) + 1;
#else
    atomic_fetch_add(&tally, 1);
    int votes = atomic_load(&tally);
#endif
    if (votes == QUORUM) {
        int seat = atomic_fetch_add(&leaders, 1);
        assert(seat < SEATS);
    }
    return nullptr;
}

int main(void) {
    pthread_t voters[VOTERS];
    for (int i = 0; i < VOTERS; i++)
        pthread_create(&voters[i], nullptr, vote, nullptr);
    for (int i = 0; i < VOTERS; i++)
        pthread_join(voters[i], nullptr);
}
