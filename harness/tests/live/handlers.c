// The program's signal handlers, and go.h inside them.
// NOLINTBEGIN(bugprone-signal-handler)
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "gotest.h"

static chan(int) signals;

static void notify(int number) {
    chan_select(on_send(signals, number), on_default);
}

static void alarm_in(int microseconds, int period) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, period}, {0, microseconds}}, nullptr);
}

static void start_notifying(void) {
    signals = chan_make(int, 1);
    signal(SIGALRM, notify);
    alarm_in(1000, 1000);
}

static void receive_signals(int count) {
    for (int i = 0, number = 0; i < count; i++) {
        chan_recv(signals, &number);
        expect_eq(number, SIGALRM, "the signal");
    }
}

TEST(a_handler_wakes_a_program_that_is_asleep, "pass") {
    start_notifying();
    receive_signals(30);
}

static void ping(chan(int) c) {
    for (;;)
        chan_send(c, 1);
}

// It is often interrupted while it holds the guard of the handler's own channel.
static void pong(chan(int) c) {
    for (;;) {
        chan_recv(c, nullptr);
        (void)chan_len(signals);
    }
}

TEST(a_handler_sends_while_goroutines_switch, "pass") {
    start_notifying();
    chan(int) c = chan_make(int, 0);
    go(ping, c);
    go(pong, c);
    receive_signals(30);
}

static void *allocate(void *) {
    for (;;) {
        void *volatile block = malloc(5000);
        free(block);
    }
}

static void allocate_in_goroutine(void *) {
    allocate(nullptr);
}

TEST(a_handler_sends_from_the_middle_of_malloc, "pass") {
    start_notifying();
    pthread_create(&(pthread_t){0}, nullptr, allocate, nullptr);
    go(allocate_in_goroutine, nullptr);
    receive_signals(10);
}

static void notify_with_value(int, siginfo_t *info, void *) {
    chan_send(signals, info->si_value.sival_int);
}

static void *queue_later(void *) {
    usleep(5000);
    sigqueue(getpid(), SIGUSR1, (union sigval){.sival_int = 42});
    return nullptr;
}

TEST(a_handler_for_one_time_gets_its_information, "pass") {
    signals = chan_make(int, 1);
    struct sigaction action = {.sa_sigaction = notify_with_value,
                               .sa_flags = SA_SIGINFO | SA_RESETHAND};
    sigaction(SIGUSR1, &action, nullptr);
    pthread_create(&(pthread_t){0}, nullptr, queue_later, nullptr);
    int value = 0;
    chan_recv(signals, &value);
    expect_eq(value, 42, "the value that came with the signal");
}

TEST(the_program_sees_its_own_handler, "pass") {
    expect(signal(SIGUSR1, notify) == SIG_DFL, "there was none");
    struct sigaction old;
    sigaction(SIGUSR1, nullptr, &old);
    expect(old.sa_handler == notify && !(old.sa_flags & SA_SIGINFO), "it is as it was installed");
    expect(signal(SIGUSR1, SIG_IGN) == notify, "it is returned when it is replaced");
    expect(signal(SIGKILL, notify) == SIG_ERR && errno == EINVAL, "SIGKILL is refused");
}

static atomic_int handled;

static void count(int) {
    handled++;
}

TEST(raise_and_pause_return_after_the_handler, "pass") {
    signal(SIGALRM, count);
    raise(SIGALRM);
    expect_eq(handled, 1, "calls of the handler");
    alarm_in(2000, 2000);
    pause();
    expect_ge(handled, 2, "calls of the handler");
}

static sigjmp_buf place;

static void jump(int) {
    siglongjmp(place, 1);
}

TEST(a_handler_may_jump_out, "pass") {
    signal(SIGUSR1, jump);
    if (!sigsetjmp(place, true)) {
        raise(SIGUSR1);
        fail("the handler returned");
    }
    time_sleep(MILLISECOND);
}

// If the signal comes before main has parked, the jump is made, and it is tried again.
TEST(a_jump_out_of_the_scheduler_is_refused, "panic: longjmp in a signal handler") {
    signals = chan_make(int, 0);
    signal(SIGALRM, jump);
    sigsetjmp(place, true);
    alarm_in(20000, 0);
    chan_recv(signals, nullptr);
}

static void send_and_wait(int number) {
    chan_send(signals, number);
}

TEST(a_handler_may_not_wait, "panic: a signal handler may not wait | on_default | goroutine 1") {
    signals = chan_make(int, 0);
    signal(SIGUSR1, send_and_wait);
    raise(SIGUSR1);
}

TEST(a_handler_that_is_gone_hides_no_deadlock, "deadlock: goroutine 1 [chan receive]:") {
    signals = chan_make(int, 0);
    signal(SIGPIPE, count);
    signal(SIGUSR1, notify);
    signal(SIGUSR1, SIG_DFL);
    chan_recv(signals, nullptr);
}

TEST(a_handler_does_not_outlive_the_last_goroutine, "pass") {
    signal(SIGUSR1, count);
    pthread_exit(nullptr);
}
// NOLINTEND(bugprone-signal-handler)
