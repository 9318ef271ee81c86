#include "text.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct Buffer {
    atomic_int references;
    char bytes[];
} Buffer;

Text text_new(int length) {
    Buffer *buffer = calloc(1, sizeof *buffer + length);
    atomic_init(&buffer->references, 1);
    return (Text){buffer, buffer->bytes, length};
}

Text text_copy(Text t) {
    Text copy = text_new(t.length);
    if (t.length > 0)
        memcpy(copy.bytes, t.bytes, t.length);
    return copy;
}

Text text_retain(Text t) {
    if (t.buffer)
        atomic_fetch_add(&t.buffer->references, 1);
    return t;
}

void text_release(Text t) {
    if (t.buffer && atomic_fetch_sub(&t.buffer->references, 1) == 1)
        free(t.buffer);
}

Text text_cut_line(Text *rest) {
    Text line = {rest->buffer, rest->bytes, 0};
    while (line.length < rest->length && line.bytes[line.length] != '\n')
        line.length++;
    int taken = line.length < rest->length ? line.length + 1 : line.length;
    rest->bytes += taken;
    rest->length -= taken;
    return line;
}

bool text_equal(Text a, Text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

unsigned text_hash(Text t) {
    unsigned hash = 0;
    for (int i = 0; i < t.length; i++)
        hash = 31 * hash + (unsigned char)t.bytes[i];
    return hash;
}
