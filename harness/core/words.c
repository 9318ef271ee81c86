#include "core/words.h"

#define OP_NAME(constant, name, access) name,
#define OP_ACCESS(constant, name, access) ACCESS_##access,
#define NAME(constant, name) name,

const char *const op_names[] = {OPERATIONS(OP_NAME)};
const uint8_t op_access[] = {OPERATIONS(OP_ACCESS)};
const char *const wait_names[] = {WAIT_REASONS(NAME)};
const char *const note_names[] = {NOTES(NAME)};
