// Step 2.
#include "callers.h"

TEST(duplicate_tag, "a tag that is in use is refused, and harms nobody", .must_free = true) {
    Wire *w = open_wire();
    Call *first = start(w, 5);
    Message request = settled_request_of(first);
    for (int i = 0; i < 2; i++)
        finish_settled(start(w, 5), MUX_DUPLICATE_TAG, "a call with a tag that is in use");
    expect_nothing_sent(w, "a call that is refused must send nothing");
    answer(w, request);
    finish_settled(first, MUX_OK, "the call that had the tag first");
    free_mux(w);
}

TEST(unexpected_reply, "a message that nobody is waiting for is dropped", .must_free = true) {
    Wire *w = open_wire();
    answer(w, message_of(9, 1));
    settle();
    round_trip(w, one_of(1, 9), "a call made after a stray message");
    wind_up(w);
}

TEST(repeated_reply, "of several replies with one tag, the first counts", .must_free = true) {
    Wire *w = open_wire();
    Call *c = start(w, 1);
    answer(w, request_of(c));
    for (int i = 0; i < 2; i++)
        answer(w, message_of(1, i));
    finish_settled(c, MUX_OK, "a call that is sent its reply, and then two others");
    round_trip(w, 2, "a call made after repeated replies");
    wind_up(w);
}

TEST(times_out, "a call gives up at its timeout, and frees its tag", .must_free = true) {
    Wire *w = open_wire();
    int64_t timeout = one_of(10 * MS, SECOND + 1);
    Call *c = start_later(w, 3, timeout, 0);
    Message request = settled_request_of(c);
    await(c, "a call that gets no reply");
    expect_result(c, MUX_TIMEOUT, "a call that gets no reply");
    expect_time(c->took, timeout, "how long a call that gets no reply takes");
    if (choose(0, 1)) {
        answer(w, request);
        settle();
    }
    round_trip(w, 3, "a call with the tag of one that has timed out");
    wind_up(w);
}

TEST(timeout_covers_send, "the timeout includes the wait for the link", .must_free = true) {
    Wire *w = open_wire();
    stick(w);
    // The first is stuck in the link, the second behind it, and the third gets through at 20 ms.
    Call *calls[] = {start_later(w, 1, 10 * MS, 0), start_later(w, 2, 5 * MS, MS),
                     start_later(w, 3, 30 * MS, 2 * MS)};
    time_sleep(20 * MS);
    unstick(w);
    for (int i = 0; i < 3; i++) {
        await(calls[i], "a call on a link that is stuck for 20 ms");
        expect_result(calls[i], MUX_TIMEOUT, "a call that gets no reply");
        expect_time(calls[i]->took, calls[i]->timeout,
                    "how long a call takes to time out, on a link that is stuck for 20 ms");
    }
    while (chan_len(w->requests) > 0) {
        Message request = take_request(w);
        expect(request.tag >= 1 && request.tag <= 3 &&
                   number_in(request) == calls[request.tag - 1]->number,
               "the link was given a request that its caller had since changed. Send a copy");
    }
    free_mux(w);
}

TEST(all_time_out, "three hundred calls on a stuck link all leave on time", .schedules = 2,
     .must_free = true) {
    constexpr int CALLS = 300;
    static Call calls[CALLS];
    Wire *w = open_wire();
    stick(w);
    for (int i = 0; i < CALLS; i++) {
        calls[i] = (Call){w, i, i + 1, SECOND - i, i};
        calls[i].task = task_start(make_call, &calls[i]);
    }
    for (int i = 0; i < CALLS; i++) {
        await(&calls[i], "one of many calls on a stuck link");
        expect_result(&calls[i], MUX_TIMEOUT, "one of many calls on a stuck link");
        expect_time(calls[i].took, calls[i].timeout, "how long a call on a stuck link takes");
    }
    free_mux(w);
}

TEST(reply_at_timeout, "a reply, a timeout and a new call may share an instant",
     .must_free = true) {
    Wire *w = open_wire();
    Call *old = start_later(w, 4, 10 * MS, 0), *next = start_later(w, 4, SECOND, 10 * MS);
    Message request = settled_request_of(old);
    time_sleep(10 * MS);
    answer(w, request);
    await(old, "a call whose reply comes just as it times out");
    if (old->result != MUX_TIMEOUT)
        expect_result(old, MUX_OK, "a call whose reply comes just as it times out");
    // The new call may have been refused, or have got the old reply. If not, it is still waiting.
    settle();
    if (task_done(next->task)) {
        task_wait(next->task);
        if (next->result == MUX_OK)
            expect(old->result != MUX_OK, "one reply was given to two calls");
        else
            expect_result(next, MUX_DUPLICATE_TAG, "a call whose tag was still in use");
    } else {
        answer(w, request_of(next));
        finish(next, MUX_OK, "a call that took over a tag just as its last user timed out");
    }
    wind_up(w);
}

TEST(shuts_down, "mux_shutdown ends every call, wherever it is waiting", .must_free = true) {
    Wire *w = open_wire();
    Call *sent = start(w, 1);
    settled_request_of(sent);
    stick(w);
    Call *a = start(w, 2), *b = start(w, 3);
    if (choose(0, 1) == 0)
        settle();
    doing("shutting down, with one call awaiting its reply and two a stuck link");
    mux_shutdown(w->mux);
    finish(sent, MUX_CLOSED, "a call that was awaiting its reply at the shutdown");
    finish(a, MUX_CLOSED, "a call that was awaiting a stuck link at the shutdown");
    finish(b, MUX_CLOSED, "a call that was awaiting a stuck link at the shutdown");
    finish(start(w, 1), MUX_CLOSED, "a call made after the shutdown");
    settle();
    atomically {
        expect(w->is_closed, "mux_shutdown must close the link");
    }
    free_mux(w);
}

TEST(down_at_once, "calls end when the mux goes down, although the link is slow to close") {
    Wire *w = open_wire();
    set_linger(w, 5 * MS);
    Call *c = start(w, 1);
    settled_request_of(c);
    mux_shutdown(w->mux);
    finish_settled(c, MUX_CLOSED, "a call at the shutdown of a link that is slow to close");
    expect_time(c->took, 0, "how long that call waits, when recv takes 5 ms to notice the close");
    free_mux(w);
}

static void shut_down(Wire *w) {
    mux_shutdown(w->mux);
}

TEST(shuts_down_twice, "two goroutines may shut down as a reply arrives", .must_free = true) {
    Wire *w = open_wire();
    Call *c = start(w, 1);
    answer(w, request_of(c));
    doing("shutting down from two goroutines");
    Task *other = task_start(shut_down, w);
    shut_down(w);
    task_wait(other);
    await(c, "a call whose reply came just at the shutdown");
    if (c->result != MUX_CLOSED)
        expect_result(c, MUX_OK, "a call whose reply came just at the shutdown");
    free_mux(w);
}

TEST(peer_hangs_up, "when recv fails calls end, but not before the replies that did arrive",
     .must_free = true) {
    Wire *w = open_wire();
    Call *unlucky = start(w, 1);
    settled_request_of(unlucky);
    Call *lucky = start(w, 2);
    answer(w, request_of(lucky));
    chan_close(w->replies);
    finish(lucky, MUX_OK, "a call whose reply arrived just before the peer hung up");
    finish(unlucky, MUX_CLOSED, "a call that had no reply when the peer hung up");
    finish(start(w, 3), MUX_CLOSED, "a call made after the peer hung up");
    free_mux(w);
}

TEST(send_fails, "when send fails every call ends, although recv still blocks", .must_free = true) {
    Wire *w = open_wire();
    Call *sent = start(w, 1);
    settled_request_of(sent);
    atomically {
        w->broken = true;
    }
    set_linger(w, 5 * MS);
    Call *c = start(w, 2);
    await(c, "a call whose send failed");
    expect_result(c, MUX_CLOSED, "a call whose send failed");
    expect_time(c->took, 5 * MS, "how long a call takes, when its send fails after 5 ms");
    finish_settled(sent, MUX_CLOSED, "a call that awaited its reply when another's send failed");
    finish_settled(start(w, 3), MUX_CLOSED, "a call made after a send failed");
    free_mux(w);
}

static Wire *lasting;

// Every other call is answered in time, and the rest too late. Each has a new tag, and a rival.
static void call_with_rival(int round) {
    static Call c, rival;
    c = rival = (Call){lasting, round, round + 1, 10 * MS};
    c.task = task_start(make_call, &c);
    Message request = settled_request_of(&c);
    make_call(&rival);
    expect_result(&rival, MUX_DUPLICATE_TAG, "a call with a tag that is in use");
    bool in_time = round % 2 == 0;
    if (in_time)
        answer(lasting, request);
    time_sleep(20 * MS);
    finish(&c, in_time ? MUX_OK : MUX_TIMEOUT, "one of many calls in a row");
    answer(lasting, request);
}

TEST(keeps_nothing, "a mux does not grow over thousands of calls", .schedules = 1) {
    lasting = open_wire();
    expect_steady_memory(call_with_rival, "pairs of calls");
    free_mux(lasting);
}
