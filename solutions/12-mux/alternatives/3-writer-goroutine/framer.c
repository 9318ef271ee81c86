// One goroutine does all the writing and another all the reading, which it does ahead of need.
#include "framer.h"

#include <stdlib.h>

#include "frame.h"

struct Framer {
    Stream stream;
    chan(Message) outbox;
    chan(bool) written; // only the sender whose message was taken last is waiting on it
    chan(Message) inbox;
    WaitGroup loops;
};

static void write_loop(Framer *f) {
    for (Message message; chan_recv(f->outbox, &message);) {
        char frame[FRAME_MAX];
        int size = frame_encode(&message, frame), done = 0, n = 0;
        while (done < size && (n = f->stream.write(f->stream.self, frame + done, size - done)) > 0)
            done += n;
        chan_send(f->written, done == size);
    }
    wg_done(&f->loops);
}

static bool read_all(Framer *f, char *buffer, int size) {
    for (int n; size > 0; buffer += n, size -= n) {
        n = f->stream.read(f->stream.self, buffer, size);
        if (n <= 0)
            return false;
    }
    return true;
}

static void read_loop(Framer *f) {
    char header[FRAME_HEADER];
    Message message = {};
    while (read_all(f, header, FRAME_HEADER) && frame_decode_header(header, &message) &&
           read_all(f, message.body, message.length))
        chan_send(f->inbox, message);
    chan_close(f->inbox);
    wg_done(&f->loops);
}

Framer *framer_new(Stream stream) {
    Framer *f = malloc(sizeof *f);
    *f = (Framer){stream, chan_make(Message, 0), chan_make(bool, 0), chan_make(Message, 0)};
    wg_add(&f->loops, 2);
    go(write_loop, f);
    go(read_loop, f);
    return f;
}

bool framer_send(Framer *f, const Message *message) {
    bool written;
    chan_send(f->outbox, *message);
    chan_recv(f->written, &written);
    return written;
}

bool framer_recv(Framer *f, Message *message) {
    return chan_recv(f->inbox, message);
}

void framer_close(Framer *f) {
    f->stream.close(f->stream.self);
}

void framer_free(Framer *f) {
    chan_close(f->outbox);
    while (chan_recv(f->inbox, nullptr))
        continue;
    wg_wait(&f->loops);
    chan_release(f->outbox);
    chan_release(f->written);
    chan_release(f->inbox);
    free(f);
}
