// To the search, `atomically` conflicts with every mock, since it may read their fields. Calls on
// two different mocks commute.
#pragma once

#include "sim/sim.h"

extern char mock_state;

// The race detector sees no order in a mock. But a real one would have a lock, so what a test has
// seen happen through it is not stale to the test afterwards.
static inline void mock_pass_views(void) {
    PASS_VIEWS(views_acquire(nullptr, &mock_state));
    PASS_VIEWS(views_release(nullptr, &mock_state));
}

#define mock_point() (sched_point(OP_MOCK, &mock_state), mock_pass_views())

// After the point of a call that uses only this mock.
static inline void mock_uses_only(const void *mock, TouchMode mode) {
    sched_untouch(&mock_state);
    sched_touch_as(&mock_state, views_in_use ? TOUCH_WRITE : TOUCH_TALLY);
    sched_touch_as(mock, mode);
}
