// usage: bench WORKLOAD COUNT. Prints the nanoseconds that it took, after whatever it prints
// itself.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

typedef struct {
    void (*fn)(long);
    long count;
    WaitGroup *done;
} Share;

static void run_share(Share *share) {
    share->fn(share->count);
    wg_done(share->done);
}

void in_parallel(int copies, void (*fn)(long), long count) {
    WaitGroup done = {0};
    wg_add(&done, copies);
    for (int i = 0; i < copies; i++)
        go_copy(run_share, (Share){fn, count / copies, &done});
    wg_wait(&done);
}

int main(int argc, char **argv) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "workload_%s", argc == 3 ? argv[1] : "");
    void (*workload)(long) = (void (*)(long))dlsym(RTLD_DEFAULT, symbol);
    if (!workload)
        panic("usage: %s WORKLOAD COUNT", argv[0]);
    int64_t start = time_now();
    workload(strtol(argv[2], nullptr, 10));
    printf("%lld\n", (long long)(time_now() - start));
}
