// Standing in for a function of the C library's. Each name must also be in the file `wraps`, whose
// options have the linker send a program's calls here.
#pragma once

#include "arch/compiler.h"

#define REAL(name) __real_##name
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    EXPORT type __wrap_##name(__VA_ARGS__)
