// The receiver reads as much as it can and keeps the rest. Senders pass a token.
#include "framer.h"

#include <stdlib.h>
#include <string.h>

#include "frame.h"

struct Framer {
    Stream stream;
    chan(Token) turn;
    char held[4 * FRAME_MAX];
    int count;
};

Framer *framer_new(Stream stream) {
    Framer *f = malloc(sizeof *f);
    *f = (Framer){stream, chan_make(Token, 1)};
    return f;
}

bool framer_send(Framer *f, const Message *message) {
    char frame[FRAME_MAX], *next = frame, *end = frame + frame_encode(message, frame);
    chan_send(f->turn, (Token){});
    int n;
    while (next < end && (n = f->stream.write(f->stream.self, next, end - next)) > 0)
        next += n;
    chan_recv(f->turn, nullptr);
    return next == end;
}

static bool fill_to(Framer *f, int wanted) {
    while (f->count < wanted) {
        int n = f->stream.read(f->stream.self, f->held + f->count, sizeof f->held - f->count);
        if (n <= 0)
            return false;
        f->count += n;
    }
    return true;
}

// A bad header is never taken out of the buffer, so every later call fails on it too.
bool framer_recv(Framer *f, Message *message) {
    if (!fill_to(f, FRAME_HEADER) || !frame_decode_header(f->held, message))
        return false;
    int size = FRAME_HEADER + message->length;
    if (!fill_to(f, size))
        return false;
    memcpy(message->body, f->held + FRAME_HEADER, message->length);
    f->count -= size;
    memmove(f->held, f->held + size, f->count);
    return true;
}

void framer_close(Framer *f) {
    f->stream.close(f->stream.self);
}

void framer_free(Framer *f) {
    chan_release(f->turn);
    free(f);
}
