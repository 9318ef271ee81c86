#include "live/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "port.h"

#define QUIETLY(...)                                                                               \
    ({                                                                                             \
        int before = errno;                                                                        \
        long result = syscall(__VA_ARGS__);                                                        \
        errno = before;                                                                            \
        result;                                                                                    \
    })

enum { UNLOCKED, LOCKED, CONTENDED };
constexpr int SPINS_BEFORE_SLEEP = 64;

void os_lock(unsigned *lock) {
    for (int round = 0; round < SPINS_BEFORE_SLEEP; round++) {
        unsigned expected = UNLOCKED;
        if (PEEK(*lock) == UNLOCKED &&
            __atomic_compare_exchange_n(lock, &expected, LOCKED, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return;
        CPU_RELAX();
    }
    while (__atomic_exchange_n(lock, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
        os_wait(lock, CONTENDED, NEVER);
}

void os_unlock(unsigned *lock) {
    if (__atomic_exchange_n(lock, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
        QUIETLY(SYS_futex, lock, FUTEX_WAKE_PRIVATE, 1);
}

void os_wait(unsigned *word, unsigned value, int64_t duration) {
    struct timespec limit = os_timespec(duration < 0 ? 0 : duration);
    QUIETLY(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, duration == NEVER ? nullptr : &limit);
}

void os_wake(unsigned *word) {
    QUIETLY(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void os_sleep_for_ever(void) {
    for (unsigned word = 0;;)
        os_wait(&word, 0, NEVER);
}

void os_spin(int round) {
    if (round < SPINS_BEFORE_SLEEP)
        CPU_RELAX();
    else
        QUIETLY(SYS_sched_yield);
}

// Where membarrier is refused, taking a page's protection away also interrupts every thread.
static char *fence_page;

void os_fence_init(void) {
    long refused = QUIETLY(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
    if (refused)
        fence_page = os_map(1);
}

void os_fence_all(void) {
    if (!fence_page) {
        QUIETLY(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
        return;
    }
    QUIETLY(SYS_mprotect, fence_page, 1, PROT_READ | PROT_WRITE);
    __atomic_fetch_add(fence_page, 1, __ATOMIC_SEQ_CST);
    QUIETLY(SYS_mprotect, fence_page, 1, PROT_NONE);
}

int64_t os_clock(clockid_t clock) {
    struct timespec now = {0};
    QUIETLY(SYS_clock_gettime, clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

pid_t os_thread_id(void) {
    return (pid_t)syscall(SYS_gettid);
}

// The letter of proc(5), or 0 if it cannot be read.
static char thread_state(pid_t tid) {
    char text[128] = "";
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", tid);
    long file = QUIETLY(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    long length = QUIETLY(SYS_read, file, text, sizeof text - 1);
    QUIETLY(SYS_close, file);
    text[length < 0 ? 0 : length] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end ? name_end[2] : 0;
}

bool os_thread_blocked(pid_t tid) {
    return thread_state(tid) != 'R';
}

int os_thread_count(void) {
    struct stat folder = {0};
    long failed = QUIETLY(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &folder, 0);
    if (failed)
        return 0;
    // It has a link for each thread and two more. The first thread stays after it has ended.
    return (int)folder.st_nlink - 2 - (thread_state(getpid()) == 'Z');
}

bool os_timer_make(clockid_t clock, pid_t tid, int signal_number, int *timer) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal_number};
    event._sigev_un._tid = tid;
    return syscall(SYS_timer_create, clock, &event, timer) == 0;
}

void os_timer_repeat(int timer, int64_t period) {
    struct itimerspec setting = {os_timespec(period), os_timespec(period)};
    QUIETLY(SYS_timer_settime, timer, 0, &setting, nullptr);
}

void *os_map(size_t size) {
    int before = errno;
    race_look_away();
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    race_look_back();
    errno = before;
    return pages == MAP_FAILED ? nullptr : pages;
}
