// Happens-before edges, stated to ThreadSanitizer. In other builds that part compiles to nothing.
//
// The harness itself is not instrumented, so these calls are the only order that the detector
// sees. An address stands for a meeting place: an acquire comes after every earlier release on it.
// The `_as` forms act for a parked goroutine, named by its fibre.
//
// In the simulator the same edges carry the views of weak memory: see sim/weak.c.
#pragma once

#include <stddef.h>

#ifdef CHANLAB_TSAN

#include <sanitizer/tsan_interface.h>
#include <sanitizer/tsan_interface_atomic.h>

void __tsan_ignore_thread_begin(void);
void __tsan_ignore_thread_end(void);

static inline void detector_acquire(const void *place) {
    __tsan_acquire((void *)place);
}

static inline void detector_release(const void *place) {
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
static inline void detector_meet(void *fiber) {
    void *self = race_fiber();
    detector_release(self);
    race_switch(fiber);
    __tsan_atomic8_fetch_add(self, 0, __tsan_memory_order_acq_rel);
    race_switch(self);
    detector_acquire(self);
}

// Between these, the current goroutine's reads and writes are not checked.
static inline void race_look_away(void) {
    __tsan_ignore_thread_begin();
}

static inline void race_look_back(void) {
    __tsan_ignore_thread_end();
}

#else

static inline void detector_acquire(const void *place) {}
static inline void detector_release(const void *place) {}
static inline void *race_fiber(void) {
    return nullptr;
}
static inline void race_switch(void *fiber) {}
static inline void detector_meet(void *fiber) {}
static inline void race_look_away(void) {}
static inline void race_look_back(void) {}

#endif

#ifdef CHANLAB_SIMULATOR
// A fibre of nullptr is the current goroutine's.
extern bool views_in_use;
void views_acquire(void *fiber, const void *place);
void views_release(void *fiber, const void *place);
void views_meet(void *fiber);
#define PASS_VIEWS(call) (__builtin_expect(views_in_use, false) ? call : (void)0)
#else
#define PASS_VIEWS(call) ((void)0)
#endif

static inline void race_acquire(const void *place) {
    detector_acquire(place);
    PASS_VIEWS(views_acquire(nullptr, place));
}

static inline void race_release(const void *place) {
    detector_release(place);
    PASS_VIEWS(views_release(nullptr, place));
}

static inline void race_meet(void *fiber) {
    detector_meet(fiber);
    PASS_VIEWS(views_meet(fiber));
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
    race_as(fiber, detector_acquire, place);
    PASS_VIEWS(views_acquire(fiber, place));
}

static inline void detector_relay(const void *place) {
    detector_acquire(place);
    detector_release(place);
}

// Takes over the order left at a place, and leaves its own there for the next comer.
static inline void race_relay_as(void *fiber, const void *place) {
    race_as(fiber, detector_relay, place);
    PASS_VIEWS(views_acquire(fiber, place));
    PASS_VIEWS(views_release(fiber, place));
}
