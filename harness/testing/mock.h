// To the search, all the mocks are one object, so that a test may mix them with `atomically`.
#pragma once

#include "sim/sim.h"

extern char mock_state;

#define mock_point() sched_point(OP_MOCK, &mock_state)
