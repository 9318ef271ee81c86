// Writes a heap profile, heap.pb.gz, of 2 to the power of its argument different stacks.
#include <stdlib.h>

#include "gopprof.h"

static void *volatile kept;

[[gnu::noinline]] static void branch(int depth) {
    if (depth == 0) {
        kept = malloc(1 << 20);
        return;
    }
    branch(depth - 1);
    branch(depth - 1);
}

int main(int argc, char **argv) {
    branch((int)strtol(argv[1], nullptr, 10));
    return pprof_write_heap("heap.pb.gz") < 0;
}
