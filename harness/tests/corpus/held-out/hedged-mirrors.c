// Twenty-four mirrors are asked, and each answers unless the caller has already had an answer. The
// buffer has room for all but two, so a sender is stranded only if none of them sees the flag.
// Kind: abandoned sender, in a crowd
// Verdict: leak
#include <stdatomic.h>

#include "go.h"

enum { MIRRORS = 24 };

static chan(int) answers;
static atomic_bool answered;
static atomic_int bytes;

static void fetch(int *mirror) {
    for (int i = 0; i <= *mirror % 6; i++)
        atomic_fetch_add(&bytes, 512);
    if (!atomic_load(&answered))
        chan_send(answers, *mirror);
}

int main(void) {
#ifdef FIXED
    answers = chan_make(int, MIRRORS);
#else
    answers = chan_make(int, MIRRORS - 2);
#endif
    for (int i = 0; i < MIRRORS; i++)
        go_copy(fetch, i);
    chan_recv(answers, nullptr);
    atomic_store(&answered, true);
}
