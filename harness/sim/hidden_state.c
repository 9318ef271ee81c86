#include "sim/hidden_state.h"

#include "sim/sim.h"

static HiddenState *states;

void hidden_state_access(HiddenState *state, bool write, const char *function,
                         const char *alternative, const void *site) {
    if (subject.switch_at_access && sim.alive > 1)
        sim_point(write ? OP_WRITE : OP_READ, state, site);
    if (!state->listed) {
        state->listed = true;
        state->next = states;
        states = state;
    }
    // A race is put down to the function that changes the state.
    if (write) {
        state->function = function;
        state->alternative = alternative;
        sched_progress();
    }
    sim_access(state, 1, write, site);
}

void hidden_state_result(HiddenState *state, const void *result, size_t size, const void *site) {
    if (!result)
        return;
    state->result = result;
    state->result_size = size;
    sim_access(result, size, true, site);
}

const HiddenState *hidden_state_at(const void *address) {
    const HiddenState *state = states;
    while (state && state != address &&
           (uintptr_t)address - (uintptr_t)state->result >= state->result_size)
        state = state->next;
    return state;
}
