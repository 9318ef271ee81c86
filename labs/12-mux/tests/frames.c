// Step 3.
#include "pipe.h"

TEST(short_writes, "a frame is written whole, however little each write takes", .must_free = true) {
    int piece = one_of(PLENTY, 1, 4, 7);
    Pipe *p = open_pipe(piece);
    Message message = sample(0x01020304, one_of(5, 0, piece > 1 ? BODY_MAX : 9));
    doing("sending a message on a stream that takes up to %d bytes a write", piece);
    expect(framer_send(p->framer, &message), "framer_send must return true on a stream that works");
    expect_written(p, &message, 1);
    free_framer(p);
}

TEST(short_reads, "messages come out as they went in, however the bytes are cut up") {
    int piece = one_of(PLENTY, 1, 4, 7);
    Pipe *p = open_pipe(piece);
    Message a = sample(1, one_of(3, 0, piece > 1 ? BODY_MAX : 9)), b = sample(0xfffefdfc, 2);
    load(p, a);
    allow(&p->in, load(p, b));
    expect_next(p, a);
    expect_next(p, b);
    free_framer(p);
}

TEST(waits_for_the_rest, "a recv blocks on half a frame, and returns with its last byte") {
    Pipe *p = open_pipe(PLENTY);
    Message message = sample(2, 4);
    int size = load(p, message), part = choose(0, size - 1);
    allow(&p->in, part);
    Transfer *recv = start_recv(p);
    doing("receiving when %d of a frame's %d bytes have arrived", part, size);
    expect(wait_blocked(), "a recv with nothing to read must block, but it spins");
    expect(!task_done(recv->task), "framer_recv returned before the whole frame had arrived");
    allow(&p->in, size);
    expect_returns(recv, true, "a recv whose frame has now arrived whole");
    expect_same(recv->message, message);
    free_framer(p);
}

TEST(stream_ends, "whole frames are delivered before the end, and half a frame never is") {
    Pipe *p = open_pipe(one_of(PLENTY, 4));
    Message whole = sample(3, 2);
    int first = load(p, whole), part = choose(0, load(p, sample(4, 3)) - first - 1);
    int ending = one_of(0, -1);
    end_after(&p->in, first + part, ending);
    expect_next(p, whole);
    expect_end(p, ending ? "the stream has broken"
                  : part ? "the peer has closed in the middle of a frame"
                         : "the peer has closed");
    free_framer(p);
}

TEST(half_closed, "a peer that has no more to say can still be sent its replies") {
    Pipe *p = open_pipe(PLENTY);
    end_after(&p->in, 0, 0);
    expect_end(p, "the peer has closed");
    Message reply = sample(4, 3);
    expect_returns(start_send(p, reply), true, "a send after the peer has closed its direction");
    expect_written(p, &reply, 1);
    free_framer(p);
}

TEST(bad_header, "a length that is too great ends the receiving for good") {
    Pipe *p = open_pipe(PLENTY);
    int length = one_of(BODY_MAX + 1, 300, 65535);
    load_bytes(p, (char[]){0, 0, 0, 1, (char)(length >> 8), (char)length}, FRAME_HEADER);
    // What follows looks like good frames, but nothing can be trusted after a bad header.
    static const char zeros[400];
    end_after(&p->in, load_bytes(p, zeros, sizeof zeros), 0);
    expect_end(p, "a header gives a length above BODY_MAX");
    free_framer(p);
}

TEST(write_fails, "a send that the stream cannot finish returns false, as do later ones") {
    Pipe *p = open_pipe(one_of(PLENTY, 4));
    Message message = sample(5, 3);
    end_after(&p->out, choose(0, FRAME_HEADER + message.length - 1), -1);
    expect_returns(start_send(p, message), false, "a send on a stream that breaks");
    expect_returns(start_send(p, message), false, "a second send on a broken stream");
    free_framer(p);
}

TEST(frames_do_not_mix, "the frames of goroutines that send at once do not mix") {
    Pipe *p = open_pipe(one_of(4, PLENTY));
    Message messages[] = {sample(0x11111111, 3), sample(0x22222222, 5)};
    Transfer *a = start_send(p, messages[0]), *b = start_send(p, messages[1]);
    expect_returns(a, true, "one of two sends at once");
    expect_returns(b, true, "one of two sends at once");
    expect_written(p, messages, 2);
    free_framer(p);
}

TEST(both_ways, "a blocked recv holds up no send, and a blocked send no recv") {
    Pipe *p = open_pipe(one_of(PLENTY, 5));
    Message in = sample(6, 4), out = sample(7, 6);
    int size = load(p, in);
    allow(&p->in, 2);
    allow(&p->out, 3);
    Transfer *recv = start_recv(p), *send = start_send(p, out);
    wait_blocked();
    expect(!task_done(send->task), "framer_send returned before the stream had taken its frame");
    if (choose(0, 1)) {
        allow(&p->in, size);
        expect_returns(recv, true, "a recv whose frame has arrived, while a send is blocked");
    }
    allow(&p->out, PLENTY);
    expect_returns(send, true, "a send that has room, while a recv may be blocked");
    allow(&p->in, size);
    expect_returns(recv, true, "a recv whose frame has arrived");
    expect_same(recv->message, in);
    expect_written(p, &out, 1);
    free_framer(p);
}

TEST(close_unblocks, "framer_close sets free every send and recv", .must_free = true) {
    Pipe *p = open_pipe(PLENTY);
    allow(&p->out, 3);
    doing("starting a recv and two sends, none of which can finish");
    Transfer *recv = start_recv(p), *a = start_send(p, sample(8, 1)),
             *b = start_send(p, sample(9, 1));
    if (choose(0, 1) == 0)
        expect(wait_blocked(), "a send or a recv that has to wait must block, but one spins");
    doing("closing a framer on which a recv and two sends are blocked");
    framer_close(p->framer);
    expect_returns(recv, false, "a recv that was blocked at the close");
    expect_returns(a, false, "a send that was blocked at the close");
    expect_returns(b, false, "a send that was blocked at the close");
    free_framer(p);
}
