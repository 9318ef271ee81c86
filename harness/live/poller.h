// Waiting for a file descriptor to become ready.
#pragma once

#include "live/live.h"

// One direction of a descriptor. At most one goroutine waits on it at a time.
typedef struct {
    G *waiter; // or nullptr, or a mark that something has happened since the last wait
    Alarm alarm;
} Readiness;

// Events can arrive late, so this memory must never be used for anything else.
typedef struct {
    Readiness read, write;
    bool hung_up; // no later event may come, so reading must not wait for one
} Pollable;

// Watches the descriptor until it is closed. Returns false, with errno set, if it cannot.
bool poller_add(int fd, Pollable *pollable);

// Parks until the next event or notification, or until the deadline. It may return early.
void readiness_wait(Readiness *side, int64_t deadline);
void readiness_notify(Readiness *side);
