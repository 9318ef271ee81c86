// Step 3: messages over a stream of bytes.
#include "framer.h"

#include <stdlib.h>

#include "frame.h"
#include "todo.h"

struct Framer {
    // TODO: the stream, and what the senders and the receiver each need.
};

Framer *framer_new(Stream stream) {
    // TODO
    todo("make a framer for the stream");
}

bool framer_send(Framer *f, const Message *message) {
    // TODO
    todo("write all of the message's frame, with no other sender's bytes inside it");
}

bool framer_recv(Framer *f, Message *message) {
    // TODO
    todo("read a whole header and then a whole body, in however many pieces they come");
}

void framer_close(Framer *f) {
    // TODO
    todo("close the stream, even while a send or a recv is blocked on it");
}

void framer_free(Framer *f) {
    // TODO
    todo("free the framer");
}
