// Two threads append two hundred lines each. An append reads which file is current and then writes
// to it. A file is closed only forty lines after it was replaced, which seems long enough.
// Kind: atomicity violation, late in a long run
// Verdict: wrong
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { LINES = 200, ROTATE_AT = 150, CLOSE_AT = 190 };

static atomic_int current;
static atomic_bool closed[2];

static void append(void) {
    int file = atomic_load(&current);
    assert(!atomic_load(&closed[file]));
}

static void *log_lines(void *) {
    for (int line = 0; line < LINES; line++)
        append();
    return nullptr;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, nullptr, log_lines, nullptr);
    for (int line = 0; line < LINES; line++) {
        append();
        if (line == ROTATE_AT)
            atomic_store(&current, 1);
#ifndef FIXED
        if (line == CLOSE_AT)
            atomic_store(&closed[0], true);
#endif
    }
    pthread_join(other, nullptr);
    atomic_store(&closed[0], true);
}
