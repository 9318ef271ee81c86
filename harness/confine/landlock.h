// What is used of Landlock's interface. <linux/landlock.h> came with Linux 5.13, and the compiler's
// kernel headers may be older than the kernel that runs.
#pragma once

#include <stdint.h>

// The system calls, which have the same numbers on x86-64 and aarch64.
enum { LANDLOCK_CREATE_RULESET = 444, LANDLOCK_ADD_RULE = 445, LANDLOCK_RESTRICT_SELF = 446 };

constexpr int LANDLOCK_CREATE_RULESET_VERSION = 1;
constexpr int LANDLOCK_RULE_PATH_BENEATH = 1;

constexpr uint64_t LANDLOCK_ACCESS_FS_EXECUTE = 1 << 0;
constexpr uint64_t LANDLOCK_ACCESS_FS_READ_FILE = 1 << 2;
constexpr uint64_t LANDLOCK_ACCESS_FS_READ_DIR = 1 << 3;
constexpr uint64_t LANDLOCK_ACCESS_FS_MAKE_SYM = 1 << 12; // the last of version 1

constexpr int LANDLOCK_SCOPES_SINCE = 6; // a version
constexpr uint64_t LANDLOCK_SCOPE_SIGNAL = 1 << 1;

typedef struct {
    uint64_t files, network, scopes;
} LandlockRuleset;

typedef struct [[gnu::packed]] {
    uint64_t rights;
    int32_t parent_fd;
} LandlockPathRule;
