// Messages over a stream of bytes.
#include "framer.h"

#include <stdlib.h>

#include "frame.h"

struct Framer {
    Stream stream;
    Mutex sending; // held for the whole of a frame, and by senders only
    bool ended;    // the receiver's own
};

Framer *framer_new(Stream stream) {
    Framer *f = calloc(1, sizeof *f);
    f->stream = stream;
    return f;
}

bool framer_send(Framer *f, const Message *message) {
    char frame[FRAME_MAX];
    int size = frame_encode(message, frame);
    mutex_lock(&f->sending);
    defer_unlock(&f->sending);
    for (int done = 0; done < size;) {
        int n = f->stream.write(f->stream.self, frame + done, size - done);
        if (n < 0)
            return false;
        done += n;
    }
    return true;
}

static bool read_all(Framer *f, char *buffer, int size) {
    for (int done = 0; done < size;) {
        int n = f->stream.read(f->stream.self, buffer + done, size - done);
        if (n <= 0)
            return false;
        done += n;
    }
    return true;
}

static bool read_frame(Framer *f, Message *message) {
    char header[FRAME_HEADER];
    if (!read_all(f, header, FRAME_HEADER) || !frame_decode_header(header, message))
        return false;
    return read_all(f, message->body, message->length);
}

bool framer_recv(Framer *f, Message *message) {
    // After a bad header, there is no telling where the next frame begins.
    f->ended = f->ended || !read_frame(f, message);
    return !f->ended;
}

// Takes no lock: the sender who holds it may be the very one that this is to set free.
void framer_close(Framer *f) {
    f->stream.close(f->stream.self);
}

void framer_free(Framer *f) {
    free(f);
}
