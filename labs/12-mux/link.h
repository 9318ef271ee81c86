// Messages, and a connection that carries them.
#pragma once

#include "go.h"

constexpr int BODY_MAX = 56;

// A plain value: copy it freely, and free nothing.
typedef struct {
    uint32_t tag; // any number; a reply has the tag of its request
    int length;   // of the body: 0 to BODY_MAX
    char body[BODY_MAX];
} Message;

// Call these with `self`, as in link.send(link.self, &message). One send and one recv may be under
// way together, but never two sends, and never two recvs.
typedef struct {
    // Blocks until the link has taken the message, and may read it until then. The reply can arrive
    // before send has returned. False means that the link is broken or closed.
    bool (*send)(void *self, const Message *message);

    // Blocks until a message arrives. False means that no more will.
    bool (*recv)(void *self, Message *message);

    // Makes send and recv return false soon, the ones that are blocked too. It does not block, and
    // any goroutine may call it, any number of times.
    void (*close)(void *self);

    void *self;
} Link;
