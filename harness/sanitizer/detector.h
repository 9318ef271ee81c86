// What the live scheduler tells ThreadSanitizer, beyond the edges of sanitizer/race.h. Each
// goroutine is a fibre of its own. In other builds all this compiles to nothing.
#pragma once

#include "sanitizer/race.h"

#ifdef CHANLAB_TSAN

#define DETECTS_RACES true

// The new fibre comes after all that the current one has done. Number 0 is a scheduler's own.
void *detector_new_fiber(int number, const void *site);
void detector_end_fiber(void *fiber);
void detector_access(const void *address, size_t size, bool write, const void *site);
void detector_excuse(void *address, size_t size); // no race is reported on this memory
bool detector_has_code_at(const void *pc);

// Maps a stack afresh, so that its next user races with nothing. Returns false if it cannot.
bool detector_forget(void *pages, size_t size);

#else

#define DETECTS_RACES false

static inline void *detector_new_fiber(int, const void *) {
    return nullptr;
}
static inline void detector_end_fiber(void *) {}
static inline void detector_access(const void *, size_t, bool, const void *) {}
static inline void detector_excuse(void *, size_t) {}
static inline bool detector_forget(void *, size_t) {
    return true;
}
static inline bool detector_has_code_at(const void *) {
    return false;
}

#endif
