// main waits for one report too few from a hundred shards. Only one shard has a match, so the total
// is wrong only if that one is the very last, and is still busy when main has added up.
// Kind: order violation, in a crowd
// Verdict: wrong
#include <assert.h>
#include <stdatomic.h>

#include "go.h"

enum { SHARDS = 100, HAS_THE_MATCH = 37 };

static atomic_int matches;
static chan(Token) reports;

static void search(int *shard) {
    atomic_fetch_add(&matches, *shard == HAS_THE_MATCH);
    chan_send(reports, (Token){});
}

int main(void) {
    reports = chan_make(Token, SHARDS);
    for (int i = 0; i < SHARDS; i++)
        go_copy(search, i);
#ifdef FIXED
    int awaited = SHARDS;
#else
    int awaited = SHARDS - 1;
#endif
    for (int i = 0; i < awaited; i++)
        chan_recv(reports, nullptr);
    assert(atomic_load(&matches) == 1);
}
