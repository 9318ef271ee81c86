// What would otherwise differ between runs or machines: random numbers, ids and processor counts.
#include <stdlib.h>
#include <unistd.h>

#include "posix/unsafe.h"

constexpr int PROCESS_ID = 1000;
constexpr int PROCESSORS = 4;

// The C library's own generators, so that a seed gives the numbers that it gives natively.
static struct random_data generator;
static char generator_state[128];
static struct drand48_data generator48;
static HiddenState state48;
static bool in_use;

static void forget_generators(void) {
    in_use = false;
}

// The generators are shared, so who draws first is part of the schedule.
static void enter(const void *site) {
    sim_point(OP_MOCK, &generator, site);
    if (in_use)
        return;
    generator = (struct random_data){0};
    generator48 = (struct drand48_data){0};
    race_look_away();
    initstate_r(1, generator_state, sizeof generator_state, &generator);
    race_look_back();
    in_use = true;
    sim_at_end(forget_generators);
}

// Runs a call on a generator unseen by the race detector, as the library's own lock would have it.
#define DRAW(call)                                                                                 \
    enter(CALLER);                                                                                 \
    race_look_away();                                                                              \
    call;                                                                                          \
    race_look_back()

EXPORT long WRAP(random)(void) {
    int32_t value = 0;
    DRAW(random_r(&generator, &value));
    return value;
}

EXPORT void WRAP(srandom)(unsigned seed) {
    DRAW(srandom_r(seed, &generator));
}

SAME_AS(rand, random);
SAME_AS(srand, srandom);

// This family has no lock.
#define DRAW48(name, ...)                                                                          \
    enter(CALLER);                                                                                 \
    hidden_state_access(&state48, true, #name, #name "_r", CALLER);                                \
    UNWATCHED(name##_r(__VA_ARGS__))

EXPORT double WRAP(drand48)(void) {
    double value = 0;
    DRAW48(drand48, &generator48, &value);
    return value;
}

EXPORT long WRAP(lrand48)(void) {
    long value = 0;
    DRAW48(lrand48, &generator48, &value);
    return value;
}

EXPORT long WRAP(mrand48)(void) {
    long value = 0;
    DRAW48(mrand48, &generator48, &value);
    return value;
}

EXPORT void WRAP(srand48)(long seed) {
    DRAW48(srand48, seed, &generator48);
}

EXPORT pid_t WRAP(getpid)(void) {
    return PROCESS_ID;
}

EXPORT pid_t WRAP(gettid)(void) {
    return PROCESS_ID + sim.current->number - 1;
}

EXPORT int WRAP(get_nprocs)(void) {
    return PROCESSORS;
}

EXPORT long WRAP(sysconf)(int name) {
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? PROCESSORS
                                                                        : sysconf(name);
}
