// Many stacks. With -DOLD_KERNEL, as on a Linux that cannot mark guards in the page table.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gotest.h"

#ifdef OLD_KERNEL
int madvise(void *address, size_t size, int advice) {
    errno = EINVAL;
    return advice > 100 ? -1 : (int)syscall(SYS_madvise, address, size, advice);
}
#endif

constexpr int CROWD = 70000; // more than the mappings that a process may have

static WaitGroup wg;
static chan(Token) release;

static long kilobytes(const char *field) {
    char text[8192] = "";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status || fread(text, 1, sizeof text - 1, status) == 0)
        fail("/proc/self/status cannot be read");
    fclose(status);
    return strtol(strstr(text, field) + strlen(field), nullptr, 10);
}

static void block(void *) {
    wg_done(&wg);
    chan_recv(release, nullptr);
    wg_done(&wg);
}

static void gather(int count, void (*fn)(void *)) {
    release = chan_make(Token, 0);
    wg_add(&wg, count);
    for (int i = 0; i < count; i++)
        go(fn, nullptr);
    wg_wait(&wg);
}

static int recurse(int depth) {
    char frame[1000] = {(char)depth};
    __asm__ volatile("" : : "r"(frame) : "memory"); // or the optimiser would shrink it
    return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

// It goes a little too deep and comes back, so only its own guard can stop it.
static void overflow(void *) {
    go_yield();
    recurse(270);
    fail("the overflow went unnoticed");
}

TEST(a_crowd_is_small_and_guarded, "memory: stack overflow | recurse(...)") {
    long before = kilobytes("VmRSS:") + kilobytes("VmPTE:");
    gather(CROWD, block);
    long used = 1024 * (kilobytes("VmRSS:") + kilobytes("VmPTE:") - before);
    expect_le(used / CROWD, 5000, "bytes for each blocked goroutine");
    for (int i = 0; i < 64; i++) // to use up the stacks that Ps have in hand
        go(overflow, nullptr);
    chan_recv(release, nullptr);
}

static void go_deep_and_block(void *) {
    recurse(200);
    block(nullptr);
}

TEST(idle_stacks_are_given_back, "pass") {
    long before = kilobytes("VmRSS:");
    gather(200, go_deep_and_block);
    expect_ge(kilobytes("VmRSS:") - before, 30000, "kilobytes in use");
    wg_add(&wg, 200);
    chan_close(release);
    wg_wait(&wg);
    while (kilobytes("VmRSS:") - before > 10000)
        time_sleep(100 * MILLISECOND);
    gather(200, go_deep_and_block); // and they still work
}
