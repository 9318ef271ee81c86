// A small language for stating who does what. play(capacity, "write send", "receive read") runs a
// goroutine for each string. "write" and "read" use one shared variable, so a test is a race unless
// its other words order them.
//
// "sleep" puts the goroutines in a known order while adding no edge. So a race that is reported is
// not the luck of some other schedule, and a test decides which side of a channel blocks first.
// With -DTHROUGH_SELECT every send and receive is a case of a select.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gomock.h"

static int shared, mocked;
static chan(int) c;
static Mutex mu;
static RWMutex rw;
static WaitGroup wg;
static Cond cv;
static Once once;
static Timer *timer;
static Ticker *ticker;
static Gauge gauge;
static EventLog events;
static Gate gate;
static MockServer server = {.latency = MILLISECOND};

#ifdef THROUGH_SELECT
#define SEND(channel) chan_select(on_recv(chan_make(int, 0), nullptr), on_send(channel, 1))
#define RECEIVE(channel) chan_select(on_send(chan_make(int, 0), 1), on_recv(channel, nullptr))
#else
#define SEND(channel) chan_send(channel, 1)
#define RECEIVE(channel) chan_recv(channel, nullptr)
#endif

static void perform(const char *script);

#define WORD(text, ...)                                                                            \
    if (length == strlen(text) && strncmp(word, text, length) == 0) {                              \
        __VA_ARGS__;                                                                               \
        return;                                                                                    \
    }

static void perform_word(const char *word, size_t length) {
    WORD("write", shared = 1)
    WORD("read", expect_le(shared, 1, "the shared variable"))
    WORD("sleep", time_sleep(SECOND))
    WORD("maybe_sleep", time_sleep(one_of(0, SECOND)))
    WORD("yield", go_yield())
    WORD("now", time_now())
    WORD("go_read", go(perform, "read"))

    WORD("send", SEND(c))
    WORD("receive", RECEIVE(c))
    WORD("close", chan_close(c))
    WORD("len", chan_len(c), chan_cap(c))
    WORD("retain", chan_retain(c))
    WORD("release", chan_release(c))
    WORD("fail_to_send", expect_eq(chan_select(on_send(c, 1), on_default), 1, "the case"))
    WORD("fail_to_receive", expect_eq(chan_select(on_recv(c, nullptr), on_default), 1, "the case"))
    WORD("timer_or_receive", chan_select(on_recv(timer->c, nullptr), on_recv(c, nullptr)))

    WORD("lock", mutex_lock(&mu))
    WORD("unlock", mutex_unlock(&mu))
    WORD("trylock", expect(mutex_trylock(&mu), "the mutex is free"))
    WORD("fail_to_lock", expect(!mutex_trylock(&mu), "the mutex is held"))
    WORD("wlock", rwmutex_lock(&rw))
    WORD("wunlock", rwmutex_unlock(&rw))
    WORD("rlock", rwmutex_rlock(&rw))
    WORD("runlock", rwmutex_runlock(&rw))
    WORD("add", wg_add(&wg, 1))
    WORD("done", wg_done(&wg))
    WORD("wait", wg_wait(&wg))
    WORD("cond_wait", cond_wait(&cv, &mu))
    WORD("signal", cond_signal(&cv))
    WORD("broadcast", cond_broadcast(&cv))
    WORD("once_write", once_do(&once, perform, "maybe_sleep write"))
    WORD("once", once_do(&once, perform, ""))

    WORD("new_timer", Timer *made = timer_new(2 * SECOND); atomically { timer = made; })
    WORD("its_value", Timer *made = nullptr; atomically { made = timer; } RECEIVE(made->c))
    WORD("reset", timer_reset(timer, 2 * SECOND))
    WORD("stop", timer_stop(timer))
    WORD("fired", RECEIVE(timer->c))
    WORD("start_ticks", ticker_reset(ticker, 2 * SECOND))
    WORD("tick", RECEIVE(ticker->c))
    WORD("stop_ticks", ticker_stop(ticker))

    WORD("print", printf("%d\n", 1), puts("x"), fputs("y", stderr), putchar('z'), fflush(stdout))
    WORD("dump", go_dump())
    WORD("allocate", free(malloc(8)), chan_release(chan_make(int, 1)))
    WORD("rand", srand(rand()))
    WORD("atomically", atomically { mocked++; })
    WORD("gauge", gauge_enter(&gauge), gauge_leave(&gauge))
    WORD("log", log_add(&events, 1, 1), log_count(&events, 1, 1), log_find(&events, 1, 1))
    WORD("pass_gate", gate_pass(&gate))
    WORD("open_gate", gate_open(&gate))
    WORD("serve", mock_serve(&server))
    WORD("count", goroutines_alive(), goroutines_peak(), timers_running(), choose(0, 1))
    WORD("wait_blocked", wait_blocked())
    panic("no word is spelt %.*s", (int)length, word);
}

static void perform(const char *script) {
    for (size_t length; (length = strcspn(script, " ")); script += length + (script[length] != 0))
        perform_word(script, length);
}

static void start_all(int capacity, const char *const *scripts) {
    c = chan_make(int, capacity);
    timer = timer_new(HOUR);
    ticker = ticker_new(HOUR);
    timer_stop(timer);
    ticker_stop(ticker);
    for (; *scripts; scripts++)
        go(perform, *scripts);
}

#define play(capacity, ...) start_all(capacity, (const char *const[]){__VA_ARGS__, nullptr})
