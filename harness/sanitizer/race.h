// Happens-before edges, stated to ThreadSanitizer. In other builds these compile to nothing.
//
// The harness itself is not instrumented, so these calls are the only order that the detector
// sees. An address stands for a meeting place: an acquire comes after every earlier release on it.
// The `_as` forms act for a parked goroutine, named by its fibre.
#pragma once

#include <stddef.h>

#ifdef CHANLAB_TSAN

#include <sanitizer/tsan_interface.h>
#include <sanitizer/tsan_interface_atomic.h>

void __tsan_ignore_thread_begin(void);
void __tsan_ignore_thread_end(void);

static inline void race_acquire(const void *place) {
    __tsan_acquire((void *)place);
}

static inline void race_release(const void *place) {
    __tsan_release((void *)place);
}

static inline void *race_fiber(void) {
    return __tsan_get_current_fiber();
}

static inline void race_switch(void *fiber) {
    __tsan_switch_to_fiber(fiber, __tsan_switch_to_fiber_no_sync);
}

// Orders the current goroutine and a parked one both ways. Each call that states an edge takes two
// locks, so the parked side acquires and releases in one, by an update that changes nothing.
static inline void race_meet(void *fiber) {
    void *self = race_fiber();
    race_release(self);
    race_switch(fiber);
    __tsan_atomic8_fetch_add(self, 0, __tsan_memory_order_acq_rel);
    race_switch(self);
    race_acquire(self);
}

// Between these, the current goroutine's reads and writes are not checked.
static inline void race_look_away(void) {
    __tsan_ignore_thread_begin();
}

static inline void race_look_back(void) {
    __tsan_ignore_thread_end();
}

#else

static inline void race_acquire(const void *place) {}
static inline void race_release(const void *place) {}
static inline void *race_fiber(void) {
    return nullptr;
}
static inline void race_switch(void *fiber) {}
static inline void race_meet(void *fiber) {}
static inline void race_look_away(void) {}
static inline void race_look_back(void) {}

#endif

// Takes over the order left at a place, and leaves its own there for the next comer.
static inline void race_relay(const void *place) {
    race_acquire(place);
    race_release(place);
}

static inline void race_as(void *fiber, void (*edge)(const void *), const void *place) {
    void *self = race_fiber();
    if (fiber != self)
        race_switch(fiber);
    edge(place);
    if (fiber != self)
        race_switch(self);
}

static inline void race_acquire_as(void *fiber, const void *place) {
    race_as(fiber, race_acquire, place);
}

static inline void race_relay_as(void *fiber, const void *place) {
    race_as(fiber, race_relay, place);
}
