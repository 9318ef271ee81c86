// Who is served first, and which outcomes the search reaches. These need wait_blocked.
// A test that must be `wrong: reached` shows that some schedule gets to that line.
#include "gotest.h"

typedef chan(int) Ints;

static Ints c;
static Mutex mu;
static RWMutex rw;
static Cond cv;
static int order[8], served;

// Starts fn(1) to fn(count), each blocked before the next starts.
static void queue_up(void (*fn)(const int *), int count) {
    for (int i = 1; i <= count; i++) {
        go_copy(fn, i);
        wait_blocked();
    }
}

static void note(int who) {
    atomically {
        order[served++] = who;
    }
}

#define EXPECT_ORDER(...)                                                                          \
    wait_blocked();                                                                                \
    atomically {                                                                                   \
        expect_ints(order, served, (int[]){__VA_ARGS__},                                           \
                    sizeof((int[]){__VA_ARGS__}) / sizeof(int), "who was served");                 \
    }

static void send_own(const int *self) {
    if (choose(0, 1))
        chan_select(on_send(c, *self));
    else
        chan_send(c, *self);
}

TEST(senders_are_served_in_order, "pass") {
    c = chan_make(int, choose(0, 2));
    queue_up(send_own, 4);
    expect_eq(chan_len(c), chan_cap(c), "blocked senders are not counted");
    for (int i = 1, value; i <= 4; i++) {
        chan_recv(c, &value);
        expect_eq(value, i, "the oldest sender's value");
    }
}

static void receive_own(const int *self) {
    int value = 0;
    if (choose(0, 1))
        chan_select(on_recv(c, &value));
    else
        chan_recv(c, &value);
    expect_eq(value, *self, "the oldest receiver gets the first value");
}

TEST(receivers_are_served_in_order, "pass") {
    c = chan_make(int, choose(0, 2));
    queue_up(receive_own, 3);
    for (int i = 1; i <= 3; i++) {
        expect_eq(chan_select(on_send(c, i), on_default), 0, "a waiting receiver makes it ready");
        expect_eq(chan_len(c), 0, "the value skips the buffer");
    }
}

TEST(a_blocked_sender_makes_a_receive_ready, "pass") {
    c = chan_make(int, 0);
    queue_up(send_own, 1);
    expect_eq(chan_select(on_recv(c, nullptr), on_default), 0, "the sender is there");
    expect_eq(chan_select(on_recv(c, nullptr), on_default), 1, "and is served once");
}

static void wait_on_both(Ints other) {
    expect_eq(chan_select(on_recv(c, nullptr), on_recv(other, nullptr)), 1,
              "the case that was served");
}

TEST(a_decided_select_is_no_partner, "pass") {
    c = chan_make(int, 0);
    Ints other = chan_make(int, 0);
    go(wait_on_both, other);
    wait_blocked();
    chan_send(other, 1);
    expect_eq(chan_select(on_send(c, 1), on_default), 1, "its other case is withdrawn");
    chan_release(c);
}

static void lock_and_note(const int *self) {
    mutex_lock(&mu);
    note(*self);
    mutex_unlock(&mu);
}

TEST(first_come_lockers_go_in_order, "pass", .first_come = true) {
    mutex_lock(&mu);
    queue_up(lock_and_note, 3);
    mutex_unlock(&mu);
    EXPECT_ORDER(1, 2, 3)
}

static void write_if_odd(const int *self) {
    (*self % 2 ? rwmutex_lock : rwmutex_rlock)(&rw);
    note(*self);
    (*self % 2 ? rwmutex_unlock : rwmutex_runlock)(&rw);
}

TEST(a_waiting_writer_blocks_new_readers_but_not_for_ever, "pass") {
    rwmutex_rlock(&rw);
    queue_up(write_if_odd, 3);
    note(0);
    rwmutex_runlock(&rw);
    EXPECT_ORDER(0, 1, 2, 3)
}

TEST(read_write_read, "deadlock: [sync.RWMutex.RLock]: | [sync.RWMutex.Lock]:") {
    go_copy(write_if_odd, 1);
    rwmutex_rlock(&rw);
    rwmutex_rlock(&rw);
    rwmutex_runlock(&rw);
    rwmutex_runlock(&rw);
}

static void wait_and_note(const int *self) {
    mutex_lock(&mu);
    cond_wait(&cv, &mu);
    note(*self);
    mutex_unlock(&mu);
}

TEST(a_signal_wakes_exactly_one, "pass") {
    queue_up(wait_and_note, 3);
    for (int i = 1; i <= 3; i++) {
        cond_signal(&cv);
        wait_blocked();
        atomically {
            expect_eq(served, i, "waiters woken");
        }
    }
}

TEST(a_signal_may_wake_the_newest, "wrong: reached") {
    queue_up(wait_and_note, 3);
    cond_signal(&cv);
    wait_blocked();
    atomically {
        expect(order[0] != 3, "reached");
    }
    cond_broadcast(&cv);
}

TEST(select_reaches_every_pick, "wrong: reached") {
    c = chan_make(int, 0);
    chan_close(c);
    int picks = 0;
    for (int i = 0; i < 3; i++)
        picks =
            10 * picks + chan_select(on_recv(c, nullptr), on_recv(c, nullptr), on_recv(c, nullptr));
    expect(picks != 201, "reached");
}

static void sleep_and_note(const int *self) {
    time_sleep(SECOND);
    note(*self);
}

TEST(sleepers_that_tie_wake_in_any_order, "wrong: reached") {
    queue_up(sleep_and_note, 3);
    time_sleep(2 * SECOND);
    atomically {
        expect(order[0] != 3 || order[1] != 1, "reached");
    }
}

TEST(timers_that_tie_fire_in_any_order, "wrong: reached") {
    Timer *first = timer_new(SECOND);
    Timer *second = timer_new(SECOND);
    expect(chan_select(on_recv(first->c, nullptr), on_recv(second->c, nullptr)) == 0, "reached");
    timer_free(first);
    timer_free(second);
}
