// Small programs for grader/tests/test_profiler.py, which names one and reads what it writes.
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "gopprof.h"

#define APART [[gnu::noinline]]
#define CASE(name) [[gnu::used, gnu::noinline, gnu::visibility("default")]] void name(void)
#define FAILS(call, why) assert((call) == -1 && errno == (why))

static void *volatile kept;
static WaitGroup wg;

static bool cpu_used(int milliseconds) {
    return clock() >= milliseconds * (CLOCKS_PER_SEC / 1000);
}

// ---- The heap ----

APART static void by_malloc(void) {
    for (int i = 0; i < 10; i++)
        kept = malloc(100);
    free(kept);
}

APART static void by_calloc(void) {
    kept = calloc(7, 11);
}

APART static void by_realloc(void) {
    kept = malloc(10);
    kept = realloc(kept, 5000);
    kept = reallocarray(kept, 2, 3000);
}

APART static void by_strdup(void) {
    static const char *volatile text = "four";
    kept = strdup(text);
}

APART static void by_alignment(void) {
    void *block = nullptr;
#if !__has_feature(thread_sanitizer) // which ends the program for this
    assert(posix_memalign(&block, 3, 10) == EINVAL);
#endif
    assert(posix_memalign(&block, 256, 10) == 0 && (uintptr_t)block % 256 == 0);
    kept = aligned_alloc(64, 128);
}

APART static void by_channel_released(void) {
    for (int i = 0; i < 50; i++)
        chan_release(chan_make(int, 1));
}

APART static void by_channel_kept(void) {
    kept = (void *)chan_make(int, 1);
}

CASE(each_allocator) {
    by_malloc();
    by_calloc();
    by_realloc();
    by_strdup();
    by_alignment();
    by_channel_released();
    by_channel_kept();
    assert(pprof_write_heap("first.prof") == 0); // the profiler's own memory must not count
    assert(pprof_write_heap("out.prof") == 0);
}

APART static void small_blocks(void *) {
    for (int i = 0; i < 1000000; i++)
        free(kept = malloc(128));
    wg_done(&wg);
}

APART static void large_blocks(void *) {
    for (int i = 0; i < 2000; i++) {
        void *volatile block = malloc(64 << 10);
        free(block);
    }
    wg_done(&wg);
}

CASE(two_sizes) {
    wg_add(&wg, 2);
    go(small_blocks, nullptr);
    go(large_blocks, nullptr);
    wg_wait(&wg);
    assert(pprof_write_heap("out.prof") == 0);
}

// ---- The CPU ----

APART static void compute(void) {
    for (int i = 0; i < 100000; i++)
        __asm__ volatile(".rept 20\nnop\n.endr");
}

static void computer(void *) {
    while (!cpu_used(600))
        compute();
    wg_done(&wg);
}

static void sleeper(void *) {
    while (!cpu_used(600))
        assert(poll(nullptr, 0, 20) == 0);
    wg_done(&wg);
}

CASE(computing_beside_blocking_calls) {
    assert(pprof_start_cpu("out.prof") == 0);
    wg_add(&wg, 4);
    for (int i = 0; i < 2; i++) {
        go(sleeper, nullptr);
        go(computer, nullptr);
    }
    wg_wait(&wg);
    assert(pprof_stop_cpu() == 0);
    printf("%ld\n", (long)clock() * (SECOND / CLOCKS_PER_SEC));
}

static void echo(chan(int) c) {
    for (int value = 0; chan_recv(c, &value) && value >= 0;) {
        void *volatile block = malloc(value + 1);
        free(block);
        chan_send(c, value + 1);
    }
    chan_release(c);
}

static void caller(void *) {
    while (!cpu_used(600)) {
        chan(int) c = chan_make(int, 0);
        chan_retain(c);
        go(echo, c);
        for (int i = 0, value = 0; i < 200; i++) {
            chan_send(c, i);
            assert(chan_recv(c, &value) && value == i + 1);
        }
        chan_send(c, -1);
        chan_release(c);
    }
    wg_done(&wg);
}

CASE(switching) {
    assert(pprof_start_cpu("out.prof") == 0);
    wg_add(&wg, 4);
    for (int i = 0; i < 4; i++)
        go(caller, nullptr);
    while (!cpu_used(600)) {
        assert(pprof_write_goroutines("goroutine.prof") == 0 && pprof_write_heap("heap.prof") == 0);
        time_sleep(20 * MILLISECOND);
    }
    wg_wait(&wg);
    assert(pprof_stop_cpu() == 0);
}

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

// Its time goes to the C library, which keeps no frame pointers, and to a function without a frame.
APART static void sort(void) {
    int numbers[1000];
    for (int i = 0; i < 1000; i++)
        numbers[i] = i * 7919 % 1000;
    qsort(numbers, 1000, sizeof *numbers, compare);
    assert(numbers[999] == 999);
}

static sem_t held;

static int hold(struct dl_phdr_info *, size_t, void *) {
    sem_post(&held);
    for (;;)
        pause();
}

static void *hold_the_loaders_lock(void *) {
    dl_iterate_phdr(hold, nullptr);
    return nullptr;
}

APART static void read_for_ever(void *) {
    int ends[2];
    assert(pipe(ends) == 0);
    sem_post(&held);
    assert(read(ends[0], &(char){0}, 1) == 1);
}

CASE(loader_locked) {
    sem_init(&held, 0, 0);
    assert(pprof_start_cpu("out.prof") == 0);
    go(read_for_ever, nullptr);
    pthread_create(&(pthread_t){0}, nullptr, hold_the_loaders_lock, nullptr);
    for (int i = 0; i < 2; i++)
        sem_wait(&held);
    by_strdup();
    for (int until = clock() / (CLOCKS_PER_SEC / 1000) + 300; !cpu_used(until);)
        sort();
    assert(pprof_stop_cpu() == 0 && pprof_write_heap("heap.prof") == 0);
    kill(getpid(), SIGQUIT);
    for (;;)
        sort();
}

CASE(in_a_library_loaded_later) {
    void (*work)(void) = (void (*)(void))dlsym(dlopen("./later.so", RTLD_NOW), "work");
    assert(pprof_start_cpu("out.prof") == 0);
    while (!cpu_used(200))
        work();
}

APART static void descend(int depth) {
    if (depth > 0)
        descend(depth - 1);
    else
        while (!cpu_used(200))
            compute();
}

CASE(deep_and_never_stopped) {
    assert(pprof_start_cpu("out.prof") == 0);
    descend(500);
}

CASE(deadlock_while_sampling) {
    assert(pprof_start_cpu("out.prof") == 0);
    chan_recv(chan_make(int, 0), nullptr);
}

// ---- The rest ----

CASE(refusals) {
    FAILS(pprof_write_heap("no/such/folder"), ENOENT);
    FAILS(pprof_write_goroutines("/dev/full"), ENOSPC);
    FAILS(pprof_write_heap(nullptr), EINVAL);
    FAILS(pprof_stop_cpu(), EINVAL);
    FAILS(pprof_start_cpu("no/such/folder"), ENOENT);
    assert(pprof_write_goroutines("out.prof") == 0 && pprof_start_cpu("cpu.prof") == 0);
    FAILS(pprof_start_cpu("out.prof"), EBUSY);
    assert(pprof_stop_cpu() == 0);

    FAILS(pprof_serve("6060"), EINVAL);
    FAILS(pprof_serve(nullptr), EINVAL);
    char taken[16];
    snprintf(taken, sizeof taken, ":%d", pprof_serve(":0"));
    FAILS(pprof_serve(taken), EADDRINUSE);
}

static void spin(void *) {
    for (;;)
        compute();
}

static void serve(void) {
    printf("%d\n", pprof_serve(":0"));
    fflush(stdout);
}

CASE(all_blocked) {
    serve();
    chan_recv(chan_make(int, 0), nullptr);
}

CASE(all_spinning) {
    serve();
    for (int i = 0; i < 3; i++)
        go(spin, nullptr);
    spin(nullptr);
}

CASE(growing) {
    by_calloc();
    serve();
    for (;; time_sleep(10 * MILLISECOND))
        by_strdup();
}

int main(int count, char **arguments) {
    ((void (*)(void))dlsym(RTLD_DEFAULT, arguments[1]))();
}
