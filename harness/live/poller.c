// The network poller: one epoll instance, edge-triggered.
//
// An idle M sleeps in it, a busy one looks in when its queue is empty, and the monitor tells busy
// Ps when there is news. Since the sleeper has no P, all here is done with atomics and not guards.
#include "live/poller.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "live/queue.h"

#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

#define NOTIFIED ((G *)1)
constexpr int EVENTS_AT_ONCE = 128;

static int epoll, interrupter;
static int waiters; // each counts itself until it runs again, so none is ever unaccounted for

void poller_init(void) {
    epoll = epoll_create1(EPOLL_CLOEXEC);
    interrupter = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct epoll_event event = {.events = EPOLLIN};
    if (epoll < 0 || interrupter < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, interrupter, &event) != 0)
        fatal_resources("file descriptors");
}

bool poller_add(int fd, Pollable *pollable) {
    struct epoll_event event = {EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, {.ptr = pollable}};
    POKE(pollable->hung_up, false);
    return syscall(SYS_epoll_ctl, epoll, EPOLL_CTL_ADD, fd, &event) == 0;
}

bool poller_awaited(void) {
    return PEEK(waiters) > 0;
}

bool poller_has_news(void) {
    return poll(&(struct pollfd){.fd = epoll, .events = POLLIN}, 1, 0) > 0;
}

void poller_interrupt(void) {
    syscall(SYS_write, interrupter, &(uint64_t){1}, sizeof(uint64_t));
}

// Leaves a mark, and adds the goroutine that waited, if one did.
static void mark(Readiness *side, Queue *ready) {
    G *g = __atomic_exchange_n(&side->waiter, NOTIFIED, __ATOMIC_SEQ_CST);
    if (!g || g == NOTIFIED)
        return;
    g->waiting = false;
    queue_push(ready, g);
}

static long fetch(struct epoll_event *events, int64_t until) {
    static bool milliseconds_only; // before Linux 5.11
    int64_t left = until == 0 || until == NEVER ? 0 : until - sched_now();
    left = left < 0 ? 0 : left > HOUR ? HOUR : left;
    if (left > 0 && !PEEK(milliseconds_only)) {
        struct timespec limit = os_timespec(left);
        long count = syscall(SYS_epoll_pwait2, epoll, events, EVENTS_AT_ONCE, &limit, nullptr, 0);
        if (count >= 0 || errno == EINTR)
            return count;
        POKE(milliseconds_only, true);
    }
    long limit = until == NEVER ? -1 : (left + MILLISECOND - 1) / MILLISECOND;
    return syscall(SYS_epoll_pwait, epoll, events, EVENTS_AT_ONCE, limit, nullptr, 0);
}

Queue poller_wait(int64_t until) {
    struct epoll_event events[EVENTS_AT_ONCE];
    Queue ready = {0};
    for (long i = 0, count = fetch(events, until); i < count; i++) {
        Pollable *pollable = events[i].data.ptr;
        uint32_t what = events[i].events;
        if (!pollable) {
            if (until != 0) // the interruption is meant for the sleeper
                syscall(SYS_read, interrupter, &(uint64_t){0}, sizeof(uint64_t));
            continue;
        }
        if (what & (EPOLLRDHUP | EPOLLHUP | EPOLLERR))
            POKE(pollable->hung_up, true);
        if (what & (EPOLLIN | EPOLLRDHUP | EPOLLHUP | EPOLLERR))
            mark(&pollable->read, &ready);
        if (what & (EPOLLOUT | EPOLLHUP | EPOLLERR))
            mark(&pollable->write, &ready);
    }
    return ready;
}

void readiness_notify(Readiness *side) {
    M *m = runtime_enter();
    Queue ready = {0};
    mark(side, &ready);
    if (ready.first) {
        run_queue_push_next(m, ready.first);
        procs_work_added();
    }
    runtime_leave(m);
}

static void time_out(Alarm *alarm) {
    readiness_notify((Readiness *)((char *)alarm - offsetof(Readiness, alarm)));
}

void readiness_wait(Readiness *side, int64_t deadline) {
    M *m = runtime_enter();
    side->alarm.ring = time_out;
    sched_set_alarm(&side->alarm, deadline);
    __atomic_fetch_add(&waiters, 1, __ATOMIC_RELAXED);
    G *g = m->g;
    G *nobody = nullptr;
    sched_will_park();
    if (__atomic_compare_exchange_n(&side->waiter, &nobody, g, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST)) {
        runtime_leave(m);
        sched_park(WAIT_IO, nullptr, NEVER);
        m = runtime_enter();
    } else {
        g->waiting = false;
        POKE(m->activity, m->activity - PARKING);
    }
    __atomic_fetch_sub(&waiters, 1, __ATOMIC_RELAXED);
    // The caller now tries again, and so sees whatever the mark stood for.
    (void)__atomic_exchange_n(&side->waiter, nullptr, __ATOMIC_SEQ_CST);
    sched_set_alarm(&side->alarm, NEVER);
    runtime_leave(m);
}
