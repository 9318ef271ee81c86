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
void detector_forget(void *pages, size_t size);   // so that a stack's next user races with nothing

#else

#define DETECTS_RACES false

static inline void *detector_new_fiber(int number, const void *site) {
    return nullptr;
}
static inline void detector_end_fiber(void *fiber) {}
static inline void detector_access(const void *address, size_t size, bool write, const void *site) {
}
static inline void detector_excuse(void *address, size_t size) {}
static inline void detector_forget(void *pages, size_t size) {}

#endif
