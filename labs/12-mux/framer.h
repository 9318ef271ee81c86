// Step 3: a framer, which carries messages over a stream of bytes such as a TCP connection.
#pragma once

#include "link.h"

// Call these with `self`. A read and a write may be under way together. Two writes at once mix
// their bytes. Asked for 0 bytes, either returns 0.
typedef struct {
    // Blocks until there is at least one byte, stores up to `size`, and returns how many. Returns 0
    // when the peer has closed and all has been read, and -1 if the stream is broken or closed.
    int (*read)(void *self, char *buffer, int size);

    // Blocks until there is room for at least one byte, takes up to `size`, and returns how many.
    // Returns -1, then and ever after, if the stream is broken or closed.
    int (*write)(void *self, const char *bytes, int size);

    // Makes read and write return -1, the ones that are blocked too. It does not block, and any
    // goroutine may call it, any number of times.
    void (*close)(void *self);

    void *self;
} Stream;

typedef struct Framer Framer; // you define it

Framer *framer_new(Stream stream);

// Writes the message's frame, and returns true once the stream has taken all of it, or false if it
// cannot. Any number of goroutines may send at once, and their frames do not mix. Those that wait
// their turn block: they do not spin or poll.
bool framer_send(Framer *f, const Message *message);

// Stores the next message, and returns true as soon as its last byte has arrived. Returns false if
// the stream ends or breaks first, or the header is not valid; after that it always returns false.
// One goroutine receives at a time. A blocked recv holds up no send, and a blocked send no recv.
// When the peer has closed its direction, sends go on: it may still be reading.
bool framer_recv(Framer *f, Message *message);

// Closes the stream without waiting, so that each send and recv that is blocked returns false. Any
// goroutine may call it, any number of times.
void framer_close(Framer *f);

// Frees the framer, but not the stream. It has been closed, and no other call is under way.
void framer_free(Framer *f);
