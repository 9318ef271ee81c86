// A schedule written down: who runs for how many steps, and how each choice falls.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "sim/port.h"

// A strategy makes at most this many steps' decisions, and this many choices; fairness the rest.
constexpr int HORIZON = 50000;

#define UNTIL_IT_BLOCKS UINT32_MAX

typedef struct {
    uint32_t actor, steps; // a step of actor 0 is a stall
    bool interrupts;       // the actor before it could have gone on
} Segment;

typedef struct {
    uint32_t actor, value;
} Pick;

typedef struct {
    uint32_t seed; // for fairness; 0 if that never took over
    Stepping stepping;
    int segment_count, pick_count;
    Segment segments[HORIZON + 1];
    Pick picks[HORIZON + 1];
} Plan;

void plan_copy(Plan *to, const Plan *from);

// The text form is numbers with commas between: the seed, the stepping, the number of segments, an
// actor and its steps for each segment (0 steps: until it blocks), then an actor and a value for
// each pick.
void plan_print(FILE *out, const Plan *plan);
bool plan_parse(Plan *plan, const char *text);
