#include "frame.h"

#include <string.h>

constexpr int TAG_BYTES = 4, LENGTH_BYTES = 2;

static void put_number(char *to, int bytes, uint32_t number) {
    for (int i = bytes - 1; i >= 0; i--, number >>= 8)
        to[i] = (char)number;
}

static uint32_t get_number(const char *from, int bytes) {
    uint32_t number = 0;
    for (int i = 0; i < bytes; i++)
        number = number << 8 | (unsigned char)from[i];
    return number;
}

int frame_encode(const Message *message, char frame[FRAME_MAX]) {
    if (message->length < 0 || message->length > BODY_MAX)
        panic("frame_encode: a length of %d is not between 0 and %d", message->length, BODY_MAX);
    put_number(frame, TAG_BYTES, message->tag);
    put_number(frame + TAG_BYTES, LENGTH_BYTES, message->length);
    memcpy(frame + FRAME_HEADER, message->body, message->length);
    return FRAME_HEADER + message->length;
}

bool frame_decode_header(const char header[FRAME_HEADER], Message *message) {
    message->tag = get_number(header, TAG_BYTES);
    message->length = (int)get_number(header + TAG_BYTES, LENGTH_BYTES);
    return message->length <= BODY_MAX;
}
