#include "pipe.h"

TEST(two_framers, "two framers share no lock and no buffer", .must_free = true) {
    Pipe *stuck = open_pipe(5), *p = open_pipe(3);
    Message slow = sample(70, 4), quick = sample(71, 2);
    int size = load(stuck, slow);
    allow(&stuck->in, choose(3, 8));
    allow(&stuck->out, 2);
    Transfer *recv = start_recv(stuck), *send = start_send(stuck, slow);
    wait_blocked();
    allow(&p->in, load(p, quick));
    expect_next(p, quick);
    expect_returns(start_send(p, quick), true, "a send while another framer is stuck");
    expect_written(p, &quick, 1);
    free_framer(p);
    allow(&stuck->in, size);
    allow(&stuck->out, PLENTY);
    expect_returns(recv, true, "a recv on a framer that has outlived another");
    expect_returns(send, true, "a send on a framer that has outlived another");
    expect_same(recv->message, slow);
    expect_written(stuck, &slow, 1);
    free_framer(stuck);
}

TEST(three_senders, "three frames are sent while another is received", .must_free = true) {
    Pipe *p = open_pipe(one_of(PLENTY, 13, 61, 2));
    Message out[] = {sample(0, BODY_MAX), sample(UINT32_MAX, 0), sample(80, 17)};
    Transfer *sends[3];
    for (int i = 0; i < 3; i++)
        sends[i] = start_send(p, out[i]);
    allow(&p->in, load(p, sample(81, 9)));
    expect_next(p, sample(81, 9));
    for (int i = 0; i < 3; i++)
        expect_returns(sends[i], true, "one of three sends at once");
    expect_written(p, out, 3);
    free_framer(p);
}

TEST(long_run, "frames of many sizes arrive one after another", .must_free = true) {
    constexpr int FRAMES = 15;
    Pipe *p = open_pipe(one_of(PLENTY, 13, 61, 2));
    int size = 0;
    for (int i = 0; i < FRAMES; i++)
        size = load(p, sample(i << 20, 4 * i));
    end_after(&p->in, size, 0);
    for (int i = 0; i < FRAMES; i++)
        expect_next(p, sample(i << 20, 4 * i));
    expect_end(p, "the peer has closed");
    free_framer(p);
}
