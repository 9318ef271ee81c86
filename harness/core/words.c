#include "core/words.h"

#define OP_NAME(constant, name, access) name,
#define OP_ACCESS(constant, name, access) ACCESS_##access,
#define NAME(constant, name, ...) name,

const char *const op_names[] = {OPERATIONS(OP_NAME)};
const uint8_t op_access[] = {OPERATIONS(OP_ACCESS)};
const char *const wait_names[] = {WAIT_REASONS(NAME)};
const char *const note_names[] = {NOTES(NAME)};
const char *const event_names[] = {EVENTS(NAME)};
const char *const object_kind_names[] = {OBJECT_KINDS(NAME)};

const char *thread_state_name(const char *state) {
#define THREAD_NAME(constant, name, thread_name) thread_name,
    static const char *const names[] = {WAIT_REASONS(THREAD_NAME)};
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++)
        if (state == wait_names[i] && names[i])
            return names[i];
    return state;
}
