// A snapshot reads two gauges until two passes agree, comparing values where it needs versions. The
// mover must shift a unit across, back, and across again, each between two particular reads.
// Kind: atomicity violation, depth 4
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { MOVES = 5, NOTES = 5 };

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static int units[2] = {1, 0}, moves;
static atomic_int notes;

typedef struct {
    int value, version;
} Reading;

static Reading read_gauge(int which) {
    pthread_mutex_lock(&mu);
    Reading reading = {units[which], moves};
    pthread_mutex_unlock(&mu);
    return reading;
}

static bool same(Reading a, Reading b) {
#ifdef FIXED
    return a.version == b.version;
#else
    return a.value == b.value;
#endif
}

static void *move(void *) {
    for (int i = 0; i < MOVES; i++) {
        for (int note = 0; note < NOTES; note++)
            atomic_fetch_add(&notes, 1);
        pthread_mutex_lock(&mu);
        units[moves % 2]--;
        units[++moves % 2]++;
        pthread_mutex_unlock(&mu);
    }
    return nullptr;
}

int main(void) {
    pthread_t mover;
    pthread_create(&mover, nullptr, move, nullptr);
    for (bool agreed = false; !agreed;) {
        Reading left = read_gauge(0);
        Reading right = read_gauge(1);
        agreed = same(left, read_gauge(0)) && same(right, read_gauge(1));
        assert(!agreed || left.value + right.value == 1);
    }
    pthread_join(mover, nullptr);
}
