// Select.
#include "gotest.h"

typedef chan(int) Ints;

static WaitGroup wg;
static Ints a, b;

static void make_both(int capacity) {
    a = chan_make(int, capacity);
    b = chan_make(int, capacity);
}

TEST(default_only_when_nothing_is_ready, "pass") {
    make_both(1);
    Ints nil = nullptr;
    int value = -1;
    bool ok = true;
    expect_eq(chan_select(on_default), 0, "default alone");
    expect_eq(chan_select(on_recv_ok(a, &value, &ok), on_default, on_send(nil, 1)), 1, "empty");
    expect(value == -1 && ok, "a case that did not run stores nothing");
    expect_eq(chan_select(on_default, on_recv(nil, nullptr), on_send(a, 5)), 2, "room to send");
    expect_eq(chan_select(on_send(a, 6), on_default), 1, "full");
    ok = false;
    expect_eq(chan_select(on_default, on_recv_ok(a, &value, &ok)), 1, "a value to take");
    expect(value == 5 && ok, "the value and true");
    chan_close(a);
    expect_eq(chan_select(on_default, on_recv_ok(a, &value, &ok)), 1, "closed is ready");
    expect(value == 0 && !ok, "zero and false");
}

TEST(runs_exactly_one_case, "pass") {
    make_both(1);
    int index = chan_select(on_send(a, 1), on_send(b, 2));
    expect_eq(chan_len(a), index == 0, "a has a value only if its case ran");
    expect_eq(chan_len(b), index == 1, "b has a value only if its case ran");
}

// The simulator leans to one end in some schedules, so the bound is far below an even share.
TEST(no_ready_case_starves, "pass", .schedules = 20) {
    make_both(0);
    chan_close(a);
    chan_close(b);
    int picks[3] = {0};
    for (int i = 0; i < 600; i++)
        picks[chan_select(on_recv(a, nullptr), on_recv(b, nullptr), on_recv(a, nullptr))]++;
    for (int i = 0; i < 3; i++)
        expect_ge(picks[i], 10, "picks of case %d", i);
}

static void send_seven(Ints c) {
    chan_send(c, 7);
    wg_done(&wg);
}

TEST(one_channel_twice, "pass") {
    make_both(0);
    wg_add(&wg, 2);
    go(send_seven, a);
    go(send_seven, a);
    int values[2] = {0};
    int index = chan_select(on_recv(a, &values[0]), on_recv(a, &values[1]));
    expect(values[index] == 7 && values[1 - index] == 0, "only one of the two cases receives");
    chan_recv(a, nullptr);
    wg_wait(&wg);
}

TEST(never_pairs_with_itself, "deadlock: goroutine 1 [select]:") {
    make_both(0);
    expect_eq(chan_select(on_send(a, 1), on_recv(a, nullptr), on_default), 2, "nobody is there");
    chan_select(on_send(a, 1), on_recv(a, nullptr));
}

static int sends[2];

static void send_or_receive(const int *self) {
    for (int i = 0; i < 3; i++) {
        int from = -1;
        if (chan_select(on_send(a, *self), on_recv(a, &from)) == 0)
            sends[*self]++;
        else
            expect_eq(from, 1 - *self, "the value is the other's");
    }
    wg_done(&wg);
}

TEST(two_selects_pair_with_each_other, "pass") {
    make_both(0);
    wg_add(&wg, 2);
    go_copy(send_or_receive, 0);
    go_copy(send_or_receive, 1);
    wg_wait(&wg);
    expect_eq(sends[0] + sends[1], 3, "one sender a round");
}

TEST(the_loser_of_two_senders_is_kept, "pass") {
    make_both(0);
    wg_add(&wg, 2);
    go(send_seven, a);
    go(send_seven, b);
    int first = chan_select(on_recv(a, nullptr), on_recv(b, nullptr));
    expect_eq(chan_select(on_recv(a, nullptr), on_recv(b, nullptr)), 1 - first, "then the other");
    wg_wait(&wg);
}

static void swap_readiness(void *) {
    chan_send(b, 1);
    chan_select(on_recv(a, nullptr), on_default);
    wg_done(&wg);
}

TEST(sees_one_instant, "pass") {
    make_both(1);
    chan_send(a, 1);
    wg_add(&wg, 1);
    go(swap_readiness, nullptr);
    expect_le(chan_select(on_recv(b, nullptr), on_recv(a, nullptr), on_default), 1,
              "one of the two holds a value at every instant");
    wg_wait(&wg);
}

static void close_it(Ints c) {
    chan_close(c);
    wg_done(&wg);
}

TEST(closes_wake_it_once, "pass") {
    make_both(0);
    wg_add(&wg, 2);
    go(close_it, a);
    go(close_it, b);
    int values[2] = {-1, -1};
    bool ok = true;
    int index = chan_select(on_recv_ok(a, &values[0], &ok), on_recv_ok(b, &values[1], &ok));
    expect(!ok && values[index] == 0 && values[1 - index] == -1, "one case sees its closure");
    wg_wait(&wg);
}

static void expect_own_index(Ints *c) {
    int value = -1;
    chan_recv(c[0], &value);
    chan_send(c[1], value);
}

TEST(on_send_in_a_loop_keeps_each_value, "pass") {
    enum { N = 3 };
    Ints links[N][2];
    SelectCase cases[N];
    for (int i = 0; i < N; i++) {
        links[i][0] = chan_make(int, 0);
        links[i][1] = chan_make(int, 0);
        go(expect_own_index, &links[i][0]);
        cases[i] = on_send(links[i][0], 10 * i);
    }
    for (int left = N; left > 0; left--) {
        int i = chan_select_array(cases, N);
        int echo = -1;
        chan_recv(links[i][1], &echo);
        expect_eq(echo, 10 * i, "what case %d sent", i);
        cases[i] = on_recv((Ints) nullptr, nullptr);
    }
}

typedef struct {
    int64_t words[9];
} Large;

TEST(sends_a_large_value, "pass") {
    chan(Large) c = chan_make(Large, 1);
    Large value = {0};
    chan_select(on_send(c, (Large){.words = {[0] = 1, [8] = 9}}), on_default);
    chan_select(on_recv(c, &value));
    expect(value.words[0] == 1 && value.words[8] == 9, "all of it arrives");
}

TEST(many_cases, "pass", .schedules = 20) {
    enum { N = 1024 };
    static SelectCase cases[N];
    make_both(0);
    for (int i = 0; i < N; i++)
        cases[i] = on_recv(i == 700 ? a : chan_make(int, 0), nullptr);
    wg_add(&wg, 1);
    go(send_seven, a);
    expect_eq(chan_select_array(cases, N), 700, "the only case with a partner");
    wg_wait(&wg);
}

TEST(send_case_on_closed, "panic: send_on_closed") {
    make_both(0);
    chan_close(a);
    chan_select(on_recv(b, nullptr), on_send(a, 1), on_default);
}

TEST(two_defaults, "panic: select_defaults") {
    chan_select(on_default, on_default);
}

TEST(more_cases_than_a_stack_has_room_for, "pass") {
    constexpr int COUNT = 5000;
    static SelectCase cases[COUNT];
    make_both(0);
    int value = 0;
    SelectCase never = on_recv(a, nullptr);
    for (int i = 0; i < COUNT; i++)
        cases[i] = never;
    cases[COUNT - 2] = on_recv(b, &value);
    wg_add(&wg, 1);
    go(send_seven, b);
    expect_eq(chan_select_array(cases, COUNT), COUNT - 2, "the case that ran");
    expect_eq(value, 7, "its value");
    wg_wait(&wg);
}

TEST(negative_count, "panic: select_size | count=-1") {
    chan_select_array(nullptr, -1);
}

TEST(no_cases, "deadlock: goroutine 1 [select (no cases)]:") {
    chan_select_array(nullptr, 0);
}

TEST(only_nil_cases, "deadlock: goroutine 1 [select]:") {
    chan_select(on_recv(a, nullptr), on_send(b, 1));
}
