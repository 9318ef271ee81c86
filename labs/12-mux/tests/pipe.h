// A stream whose far end is the test. It orders nothing, and it touches the solution's buffers in
// the open, so that the race detector sees a buffer that two goroutines share.
#pragma once

#include <string.h>

#include "frame.h"
#include "framer.h"
#include "gomock.h"

constexpr int PIPE_BYTES = 1024, PLENTY = PIPE_BYTES, MOST_FAILURES = 20;

// One direction. Bytes pass until `at` reaches `limit`; then it blocks, or ends if `ends` is set.
typedef struct {
    char bytes[PIPE_BYTES];
    int at, limit, piece;
    bool ends;
    int ending; // what a call returns at the end: 0 or -1
    int failures;
    Gate moved;
} Flow;

// Once the framer exists, use the rest `atomically`.
typedef struct {
    Framer *framer;
    Flow in, out;
    int loaded; // bytes in `in`
    bool closed;
} Pipe;

// Waits until some bytes can pass, and moves them. Returns what read or write is to return.
static inline int pass_bytes(Pipe *p, Flow *flow, char *bytes, int size) {
    const char *call = flow == &p->in ? "read" : "write";
    expect(size >= 0, "the stream's %s was given a size of %d", call, size);
    for (;; gate_pass(&flow->moved)) {
        atomically {
            if (size == 0)
                return 0;
            if (p->closed || (flow->at == flow->limit && flow->ends)) {
                int result = p->closed ? -1 : flow->ending;
                expect(++flow->failures < MOST_FAILURES,
                       "the stream's %s is called again and again after it has returned %d", call,
                       result);
                return result;
            }
            int n = flow->limit - flow->at;
            n = n < size ? n : size;
            n = n < flow->piece ? n : flow->piece;
            if (n > 0) {
                char *own = flow->bytes + flow->at;
                flow == &p->in ? memcpy(bytes, own, n) : memcpy(own, bytes, n);
                flow->at += n;
                return n;
            }
            expect(flow->at < PIPE_BYTES, "far more bytes were written than the frames hold");
            flow->moved.open = false;
        }
    }
}

static inline int pipe_read(void *self, char *buffer, int size) {
    Pipe *p = self;
    char bytes[PIPE_BYTES];
    int n = pass_bytes(p, &p->in, bytes, size);
    if (n > 0)
        memcpy(buffer, bytes, n);
    return n;
}

static inline int pipe_write(void *self, const char *from, int size) {
    Pipe *p = self;
    char bytes[PIPE_BYTES];
    size = size < PIPE_BYTES ? size : PIPE_BYTES;
    if (size > 0)
        memcpy(bytes, from, size);
    return pass_bytes(p, &p->out, bytes, size);
}

static inline void pipe_close(void *self) {
    Pipe *p = self;
    atomically {
        p->closed = true;
    }
    gate_open(&p->in.moved);
    gate_open(&p->out.moved);
}

// Each read or write moves at most `piece` bytes. Nothing has arrived yet, and there is room.
static inline Pipe *open_pipe(int piece) {
    static Pipe pipes[2];
    static int used;
    Pipe *p = &pipes[used++];
    p->in.piece = p->out.piece = piece;
    p->out.limit = PLENTY;
    doing("making a framer");
    p->framer = framer_new((Stream){pipe_read, pipe_write, pipe_close, p});
    return p;
}

static inline void free_framer(Pipe *p) {
    doing("closing and freeing the framer");
    framer_close(p->framer);
    atomically {
        expect(p->closed, "framer_close must close the stream");
    }
    framer_free(p->framer);
}

// Lets bytes pass until `limit` have, in all.
static inline void allow(Flow *flow, int limit) {
    atomically {
        flow->limit = limit;
    }
    gate_open(&flow->moved);
}

// The same, and after them each call returns `ending`.
static inline void end_after(Flow *flow, int limit, int ending) {
    atomically {
        flow->limit = limit;
        flow->ends = true;
        flow->ending = ending;
    }
    gate_open(&flow->moved);
}

// Its body depends on the tag, and begins with a zero byte, which is data like any other.
static inline Message sample(uint32_t tag, int length) {
    Message message = {tag, length};
    for (int i = 0; i < length; i++)
        message.body[i] = (char)(i * (tag % 100 + 101));
    return message;
}

// Lines bytes up to arrive, and returns how many are lined up in all. `allow` lets them arrive.
static inline int load_bytes(Pipe *p, const char *bytes, int size) {
    atomically {
        memcpy(p->in.bytes + p->loaded, bytes, size);
        p->loaded += size;
    }
    return p->loaded;
}

static inline int load(Pipe *p, Message message) {
    char frame[FRAME_MAX];
    return load_bytes(p, frame, frame_encode(&message, frame));
}

static inline void expect_same(Message got, Message sent) {
    expect_eq(got.tag, sent.tag, "the tag of the message received");
    expect_eq(got.length, sent.length, "the length of the message received");
    for (int i = 0; i < sent.length; i++)
        expect_eq((unsigned char)got.body[i], (unsigned char)sent.body[i],
                  "byte %d of the %d in the body of the message received", i, sent.length);
}

static inline void expect_next(Pipe *p, Message sent) {
    Message got = {};
    doing("receiving a frame of %d bytes, on a stream that gives up to %d a read",
          FRAME_HEADER + sent.length, p->in.piece);
    expect(framer_recv(p->framer, &got),
           "framer_recv returned false, but a whole frame had arrived");
    expect_same(got, sent);
}

static inline void expect_end(Pipe *p, const char *why) {
    Message got = {};
    doing("receiving when %s", why);
    expect(!framer_recv(p->framer, &got), "framer_recv must return false when %s", why);
    doing("receiving again, after framer_recv has returned false because %s", why);
    expect(!framer_recv(p->framer, &got),
           "framer_recv returned false because %s, so it must return false from then on", why);
}

// Fails unless exactly the frames of these messages were written, whole, in any order.
static inline void expect_written(Pipe *p, const Message *messages, int count) {
    char written[PIPE_BYTES], frame[FRAME_MAX];
    int size = 0, expected = 0;
    atomically {
        size = p->out.at;
        memcpy(written, p->out.bytes, size);
    }
    for (int i = 0; i < count; i++)
        expected += FRAME_HEADER + messages[i].length;
    expect_eq(size, expected, "bytes that the stream has taken when framer_send returns true");
    bool seen[count];
    memset(seen, 0, sizeof seen);
    for (int at = 0, i; at < size; at += FRAME_HEADER + messages[i].length) {
        for (i = 0; i < count; i++) {
            int n = frame_encode(&messages[i], frame);
            if (!seen[i] && at + n <= size && memcmp(written + at, frame, n) == 0)
                break;
        }
        const char *due =
            count == 1 ? "the message's frame" : "one sender's whole frame. Did two frames mix?";
        expect(i < count, "what was written from byte %d on is not %s", at, due);
        seen[i] = true;
    }
}

// A send or a recv in a task of its own. Read `ok` and `message` after task_wait.
typedef struct {
    Pipe *pipe;
    Message message;
    Task *task;
    bool ok;
} Transfer;

static inline void run_send(Transfer *t) {
    t->ok = framer_send(t->pipe->framer, &t->message);
}

static inline void run_recv(Transfer *t) {
    t->ok = framer_recv(t->pipe->framer, &t->message);
}

static inline Transfer *start_transfer(void (*run)(Transfer *), Pipe *p, Message message) {
    static Transfer transfers[8];
    static int used;
    Transfer *t = &transfers[used++];
    *t = (Transfer){p, message};
    t->task = task_start(run, t);
    return t;
}

static inline Transfer *start_send(Pipe *p, Message message) {
    return start_transfer(run_send, p, message);
}

static inline Transfer *start_recv(Pipe *p) {
    return start_transfer(run_recv, p, (Message){});
}

static inline void expect_returns(Transfer *t, bool ok, const char *what) {
    doing("waiting for the return of %s", what);
    int64_t began = time_now();
    task_wait(t->task);
    expect_time(time_now() - began, 0, "the further wait for %s (does it poll?)", what);
    expect(t->ok == ok, "%s must return %s", what, ok ? "true" : "false");
}
