// Goroutines, channels, select, locks and timers for C, with Go's behaviour.
// The manual is docs/learners/go-h.md. Macros are shown here as you call them; chanlab/macros.h has
// the rest.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "chanlab/macros.h"

#pragma GCC visibility push(default)

// ---- Goroutines ----

// Starts fn(pointer) as a goroutine. Both sides now share whatever the pointer points at.
#define go(fn, ...) CHANLAB_GO(fn, (__VA_ARGS__))

// Starts fn as a goroutine with a pointer to its own copy of the value, valid until fn returns.
#define go_copy(fn, ...) CHANLAB_GO_COPY(fn, (__VA_ARGS__))

// Calls fn(pointer) when the enclosing { block } is left, by any route. Last deferred runs first.
#define defer(fn, ...) CHANLAB_DEFER(fn, (__VA_ARGS__))

void go_yield(void) CHANLAB_NAME(go_yield); // lets other goroutines run; orders nothing
void go_dump(void) CHANLAB_NAME(go_dump);   // prints every goroutine's stack to stderr

// Ends the program with a message and the goroutine's stack.
void panic(const char *format, ...) CHANLAB_NAME(panic)
    __attribute__((noreturn, format(printf, 1, 2)));

// ---- Channels ----

// The type of a channel of T. nullptr is the nil channel, on which every operation blocks.
#define chan(T) __typeof__(__typeof__(T) *(*)(struct chanlab_chan *))

// An element with no content, for channels that only signal: chan_send(done, (Token){}).
typedef struct {
} Token;

// Makes a channel that holds one reference. Capacity 0 makes it unbuffered.
#define chan_make(T, capacity) ((chan(T))chanlab_chan_make(sizeof(T), (capacity)))

// Blocks until a receiver or the buffer takes a copy of the value. Panics if c is closed.
#define chan_send(c, ...) CHANLAB_SEND(c, (__VA_ARGS__))

// Blocks for the next value, and stores it unless `into` is nullptr. Once c is closed and
// drained, stores zero and returns false.
#define chan_recv(c, into) chanlab_chan_recv(CHANLAB_CHAN(c), CHANLAB_INTO(c, into))

void chan_close(void *c) CHANLAB_NAME(chan_close);     // says that no more values will be sent
int chan_len(void *c) CHANLAB_NAME(chan_len);          // values now in the buffer
int chan_cap(void *c) CHANLAB_NAME(chan_cap);          // size of the buffer
void chan_retain(void *c) CHANLAB_NAME(chan_retain);   // adds a reference
void chan_release(void *c) CHANLAB_NAME(chan_release); // drops one; the last frees the channel

// ---- Select ----

typedef struct chanlab_case SelectCase;

#define on_recv(c, into) on_recv_ok(c, into, NULL)
#define on_recv_ok(c, into, ok) chanlab_on_recv(CHANLAB_CHAN(c), CHANLAB_INTO(c, into), (ok))
#define on_send(c, ...) CHANLAB_ON_SEND(c, (__VA_ARGS__))
#define on_default chanlab_on_default()

// Blocks until one case can run, runs it and returns its index. Picks evenly among ready cases.
#define chan_select(...) CHANLAB_SELECT(__VA_ARGS__)

// The same for cases in an array, when their number is known only at run time.
int chan_select_array(SelectCase *cases, int count) CHANLAB_NAME(chan_select);

// ---- Locks and their relatives. All are ready for use when zeroed, and must not be copied. ----

typedef struct chanlab_mutex Mutex;
void mutex_lock(Mutex *mu) CHANLAB_NAME(mutex_lock);
bool mutex_trylock(Mutex *mu) CHANLAB_NAME(mutex_trylock);
void mutex_unlock(Mutex *mu) CHANLAB_NAME(mutex_unlock);
#define defer_unlock(mu) defer(mutex_unlock, mu)

// Many readers or one writer. A waiting writer blocks new readers.
typedef struct chanlab_rwmutex RWMutex;
void rwmutex_lock(RWMutex *rw) CHANLAB_NAME(rwmutex_lock);
void rwmutex_unlock(RWMutex *rw) CHANLAB_NAME(rwmutex_unlock);
void rwmutex_rlock(RWMutex *rw) CHANLAB_NAME(rwmutex_rlock);
void rwmutex_runlock(RWMutex *rw) CHANLAB_NAME(rwmutex_runlock);

// A counter of unfinished work. wg_wait blocks until it is zero.
typedef struct chanlab_waitgroup WaitGroup;
void wg_add(WaitGroup *wg, int delta) CHANLAB_NAME(wg_add);
void wg_done(WaitGroup *wg) CHANLAB_NAME(wg_done);
void wg_wait(WaitGroup *wg) CHANLAB_NAME(wg_wait);

// cond_wait unlocks mu, sleeps until signalled, and locks mu again.
typedef struct chanlab_cond Cond;
void cond_wait(Cond *cv, Mutex *mu) CHANLAB_NAME(cond_wait);
void cond_signal(Cond *cv) CHANLAB_NAME(cond_signal);
void cond_broadcast(Cond *cv) CHANLAB_NAME(cond_broadcast);

// The first once_do calls fn(pointer). Every once_do returns only after that call has.
typedef struct chanlab_once Once;
#define once_do(once, fn, ...)                                                                     \
    chanlab_once_do((once), CHANLAB_FN(fn, (__VA_ARGS__)), CHANLAB_POINTER((__VA_ARGS__)))

// ---- Time, in int64_t nanoseconds ----

#define NANOSECOND ((int64_t)1)
#define MICROSECOND (1000 * NANOSECOND)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

int64_t time_now(void) CHANLAB_NAME(time_now); // never goes back; only differences mean anything
void time_sleep(int64_t duration) CHANLAB_NAME(time_sleep);

// Sends the time on c once, after the duration. Stop and reset return true if that value had not
// been received yet, and no earlier value arrives after them. timer_free also stops the timer.
typedef struct Timer {
    chan(int64_t) c;
} Timer;
Timer *timer_new(int64_t duration) CHANLAB_NAME(timer_new);
bool timer_stop(Timer *t) CHANLAB_NAME(timer_stop);
bool timer_reset(Timer *t, int64_t duration) CHANLAB_NAME(timer_reset);
void timer_free(Timer *t) CHANLAB_NAME(timer_free);

// Sends the time on c once a period, and drops the ticks that a slow receiver misses.
typedef struct Ticker {
    chan(int64_t) c;
} Ticker;
Ticker *ticker_new(int64_t period) CHANLAB_NAME(ticker_new);
void ticker_stop(Ticker *t) CHANLAB_NAME(ticker_stop);
void ticker_reset(Ticker *t, int64_t period) CHANLAB_NAME(ticker_reset);
void ticker_free(Ticker *t) CHANLAB_NAME(ticker_free);

#pragma GCC visibility pop

// The functions above that take a channel of any type also check that it is one.
#define chan_close(c) chan_close(CHANLAB_CHAN(c))
#define chan_len(c) chan_len(CHANLAB_CHAN(c))
#define chan_cap(c) chan_cap(CHANLAB_CHAN(c))
#define chan_retain(c) chan_retain(CHANLAB_CHAN(c))
#define chan_release(c) chan_release(CHANLAB_CHAN(c))
