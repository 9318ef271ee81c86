// How a message is written as bytes, for you to use. A frame is a header and then the body:
//
//     | tag: 4 bytes | length: 2 bytes | body: `length` bytes |      (high byte first)
#pragma once

#include "link.h"

constexpr int FRAME_HEADER = 6, FRAME_MAX = FRAME_HEADER + BODY_MAX;

// Fills in the message's frame, and returns its size in bytes.
int frame_encode(const Message *message, char frame[FRAME_MAX]);

// Sets message->tag and message->length. Returns false if the length is above BODY_MAX.
bool frame_decode_header(const char header[FRAME_HEADER], Message *message);
