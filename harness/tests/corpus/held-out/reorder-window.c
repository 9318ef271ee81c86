// Four workers compress eighty blocks in any order. The writer has room for the 48 that follow the
// index block, and nothing stops that block from being overtaken by more.
// Kind: order violation, late in a long run
// Verdict: wrong
#include <assert.h>

#include "go.h"

enum { WORKERS = 4, BLOCKS = 80, INDEX_BLOCK = 20 };
#ifdef FIXED
enum { WINDOW = BLOCKS };
#else
enum { WINDOW = 48 };
#endif

static chan(int) blocks;
static chan(int) compressed;

static void compress(void *) {
    for (int block; chan_recv(blocks, &block);)
        chan_send(compressed, block);
}

int main(void) {
    blocks = chan_make(int, BLOCKS);
    compressed = chan_make(int, 0);
    for (int i = 0; i < BLOCKS; i++)
        chan_send(blocks, i);
    chan_close(blocks);
    for (int i = 0; i < WORKERS; i++)
        go(compress, nullptr);

    bool has_index = false;
    for (int i = 0, block = 0; i < BLOCKS; i++) {
        chan_recv(compressed, &block);
        has_index |= block == INDEX_BLOCK;
        assert(has_index || block < INDEX_BLOCK + WINDOW);
    }
}
