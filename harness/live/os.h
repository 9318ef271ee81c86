// What the scheduler needs from Linux. No sanitizer sees these calls, and they leave errno alone.
#pragma once

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

// A lock that puts its thread to sleep. Unlike a guard, it can be taken without a P.
void os_lock(unsigned *lock);
void os_unlock(unsigned *lock);

// Sleeps while *word is `value`, for at most `duration` (or NEVER). It may return early.
void os_wait(unsigned *word, unsigned value, int64_t duration);
void os_wake(unsigned *word);
[[noreturn]] void os_sleep_for_ever(void);

// One round of waiting for another thread, which may not be running. Count rounds from 0.
void os_spin(int round);

// Has the effect of a full memory fence in every thread of the process.
void os_fence_init(void);
void os_fence_all(void);

int64_t os_clock(clockid_t clock);
pid_t os_thread_id(void);
bool os_thread_blocked(pid_t tid); // asleep in the kernel, and not just waiting for a core
int os_thread_count(void);         // 0 if /proc does not say

// A timer that signals one thread. If making it fails, errno says why. A period of 0 stops it.
bool os_timer_make(clockid_t clock, pid_t tid, int signal_number, int *timer);
void os_timer_repeat(int timer, int64_t period);

// Reserves zeroed pages, or returns nullptr.
void *os_map(size_t size);

static inline struct timespec os_timespec(int64_t time) {
    return (struct timespec){time / 1000000000, time % 1000000000};
}
