// Hints to the compiler and the linker.
#pragma once

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// The harness's symbols are hidden from programs and from the sanitizers, but for these.
#define EXPORT __attribute__((visibility("default")))
