// All that core/ asks of a scheduler.
//
// core/ is compiled once for each scheduler, with that scheduler's folder on the include path. Its
// port.h defines G and Alarm, and supplies these hot operations inline:
//
//   SCHED_HAS_THREADS                    whether goroutines can run at the same time
//   G *sched_current(void)
//   void *sched_fiber(G *)               the race detector's handle for a goroutine
//   guard_lock(unsigned *), guard_unlock(unsigned *)
//                                        protect an object's fields; never held across a park
//   sched_will_park()                    the goroutine has joined a wait queue, and will park next
//   sched_point(Op, const void *object)  a macro, first in each public operation: another
//                                        goroutine may run here
//   sched_touch(const void *object)      the operation also depends on this object
//   sched_access(address, size, write)   the operation uses this memory of the program's
//   sched_progress()                     something happened that a spinning goroutine may wait for
//   sched_note(Note, object, value)      what came of the operation, for reports
//
// A scheduler that searches is told more: see no_search.h.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/words.h"
#include "port.h"

typedef struct chanlab_waiter Waiter;
struct chanlab_mutex;

#if SCHED_HAS_THREADS
#include "core/no_search.h"
#endif

// The place in the program that called the function this stands in.
#define CALLER __builtin_return_address(0)

// Starts fn(argument), or, if `copy_size` is not negative, fn(a copy of those bytes).
void sched_spawn(void (*fn)(void *), const void *argument, long copy_size, const void *site);

// Stops the current goroutine until sched_ready, or until the deadline if that is not NEVER.
// `waiters` (may be nullptr) says what for. Guards are unlocked first, so with several threads the
// sched_ready may come before the park, which must then return at once. sched_ready is called
// under a guard, and the goroutine does not run before that is unlocked.
void sched_park(WaitReason reason, Waiter *waiters, int64_t deadline);
void sched_ready(G *g);
void sched_give_way(void);

// Returns a number below `count`. A scheduler that does not search picks select's case at random.
int sched_choose(Choice choice, int count);

int64_t sched_now(void);

// Calls timer_alarm (core/timer.h) at `when` or later, replacing any earlier request; NEVER
// cancels. The call may still come after that, but not once sched_free has been given the timer.
void sched_set_alarm(Alarm *alarm, int64_t when);

// Memory for channels and timers. It is not zeroed.
void *sched_alloc(size_t size, Made made, const void *site);
void sched_free(void *memory, const void *site);

void sched_dump(void);

// Adds a place, such as "it was made at", to the report of the sched_fail that follows.
void sched_mention(MentionCode code, const void *site);
[[noreturn]] void sched_fail(Failure failure);

// The time `duration` from now, or the end of time if that would overflow.
static inline int64_t deadline_after(int64_t duration) {
    int64_t now = sched_now();
    if (duration <= 0)
        return now;
    return duration >= NEVER - 1 - now ? NEVER - 1 : now + duration;
}
