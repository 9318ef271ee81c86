// Step 1. The test plays one end against the solution's other end, and then lets the two meet.
#include "clients.h"

static Client clients[3];

TEST(serve_answers, "serve sends each result on its request's own channel", .must_free = true) {
    chan(Request) requests = chan_make(Request, 0);
    Task *server = task_start(run_serve, requests);
    for (int i = 0, count = choose(0, 3); i < count; i++) {
        Request r = {i % 2 ? multiply : add, {i, 7 * i}, chan_make(int, choose(0, 1))};
        doing("sending request %d to serve", i + 1);
        chan_send(requests, r);
        if (choose(0, 1))
            time_sleep(SECOND);
        doing("waiting for the reply to request %d", i + 1);
        int result;
        expect(chan_recv(r.reply, &result), "serve closed the reply channel, with no answer on it");
        expect_eq(result, r.f(r.args), "the reply to request %d", i + 1);
        expect(wait_blocked(), "with no request to answer, serve must block, but it spins");
        expect(chan_select(on_recv(r.reply, nullptr), on_default) == 1,
               "serve closed the reply channel or sent twice: it must send one value, and no more");
        chan_release(r.reply);
    }
    end_serve(requests, server);
}

static Gauge running;
static int digits; // plain memory: one function at a time needs no lock

static int append_digit(Args args) {
    expect_eq(gauge_enter(&running), 1, "functions that serve is running at once");
    time_sleep(SECOND);
    digits = 10 * digits + args.a;
    gauge_leave(&running);
    return digits;
}

TEST(serve_in_order, "serve runs one function at a time, in order, and finishes the backlog") {
    chan(Request) requests = chan_make(Request, 3);
    chan(int) replies[3];
    for (int i = 0; i < 3; i++) {
        replies[i] = chan_make(int, 1);
        chan_send(requests, (Request){append_digit, {i + 1, 0}, replies[i]});
    }
    end_serve(requests, task_start(run_serve, requests));
    for (int i = 0, expected = 1; i < 3; i++, expected = 10 * expected + i + 1) {
        int result;
        expect(chan_select(on_recv(replies[i], &result), on_default) == 0,
               "serve returned without answering request %d", i + 1);
        expect_eq(result, expected, "reply %d, where each request appends its number", i + 1);
    }
}

static Request take_request(chan(Request) requests) {
    doing("playing the server, and waiting for call to send its request");
    Request r;
    expect(chan_recv(requests, &r), "call closed `requests`, which other callers still need");
    expect(r.reply, "the request has no reply channel: call must make one");
    return r;
}

static void answer(Request r, int result) {
    doing("playing the server, and sending the reply for (%d, %d)", r.args.a, r.args.b);
    chan_send(r.reply, result);
}

TEST(call_asks, "call sends one request, and returns what the server says") {
    chan(Request) requests = chan_make(Request, choose(0, 1));
    start_client(&clients[0], requests, multiply, (Args){6, 7});
    Request r = take_request(requests);
    expect(r.f == multiply && r.args.a == 6 && r.args.b == 7,
           "the request must carry the function and the arguments that call was given");
    expect(wait_blocked(), "while it waits for the reply, call must block, but it spins");
    int said = (int)one_of(1000, 0, -1);
    answer(r, said);
    expect_eq(result_of(&clients[0]), said, "what call returns, when the server replies %d", said);
    expect_eq(chan_len(requests), 0, "further requests sent for the same call");
    chan_release(requests);
}

// The delays are odd, so that no poll is likely to fall on their ends.
static void keep_both_ends_waiting(int64_t delay) {
    chan(Request) to_serve = chan_make(Request, 0), from_call = chan_make(Request, 0);
    Task *server = task_start(run_serve, to_serve);
    start_client(&clients[0], from_call, add, (Args){2, 3});
    expect(wait_blocked(), "serve and call must block while they wait, but one of them spins");
    int64_t began = time_now();
    doing("keeping serve waiting for a request, and call for a server");
    time_sleep(delay);
    Request asked = take_request(from_call), passed_on = {add, asked.args, chan_make(int, 0)};
    doing("sending serve a request, after a long wait");
    chan_send(to_serve, passed_on);
    expect_time(time_now() - began - delay, 0, "how late a request is sent or taken (a poll?)");
    doing("keeping serve waiting for its caller, and call for its reply");
    time_sleep(delay);
    expect(!task_done(clients[0].task), "call returned before its reply had been sent");
    doing("coming late for a reply, which serve must still be offering");
    int result;
    chan_recv(passed_on.reply, &result);
    answer(asked, result);
    expect_eq(result_of(&clients[0]), 5, "the answer for 2 + 3");
    expect_time(time_now() - began - 2 * delay, 0, "how late a reply is sent or taken (a poll?)");
    end_serve(to_serve, server);
}

TEST(ends_block, "each end goes on as soon as the other is ready") {
    keep_both_ends_waiting(7 * MILLISECOND + 1);
}

TEST(ends_are_patient, "each end waits for the other for as long as it takes") {
    keep_both_ends_waiting(10000 * HOUR + 1);
}

TEST(own_replies, "each caller gets its own answer, in whatever order the server replies",
     .stall = HOUR) {
    chan(Request) requests = chan_make(Request, 0);
    Request taken[3];
    int count = choose(2, 3), first = choose(0, count - 1);
    for (int i = 0; i < count; i++) {
        start_client(&clients[i], requests, add, (Args){i, 100});
        taken[i] = take_request(requests);
    }
    for (int i = 0; i < count; i++)
        answer(taken[(first + i) % count], 100 + (first + i) % count);
    for (int i = 0; i < count; i++)
        expect_eq(result_of(&clients[i]), 100 + i, "the answer that the caller of %d + 100 got", i);
}

TEST(round_trip, "call and serve work together, and free what they make", .must_free = true) {
    chan(Request) requests = chan_make(Request, 0);
    Task *server = task_start(run_serve, requests);
    start_client(&clients[0], requests, add, (Args){2, 3});
    start_client(&clients[1], requests, multiply, (Args){2, 3});
    expect_eq(result_of(&clients[0]), 5, "the answer for 2 + 3");
    expect_eq(result_of(&clients[1]), 6, "the answer for 2 * 3");
    end_serve(requests, server);
    doing("checking that two finished calls have left nothing behind");
}

TEST(thousand_calls, "a hundred callers make a thousand calls", .schedules = 2, .must_free = true) {
    static Client crowd[100];
    chan(Request) requests = chan_make(Request, 8);
    Task *server = task_start(run_serve, requests);
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 100; i++)
            start_client(&crowd[i], requests, multiply, (Args){round, i});
        for (int i = 0; i < 100; i++)
            expect_eq(result_of(&crowd[i]), round * i, "the answer for %d * %d", round, i);
    }
    end_serve(requests, server);
}
