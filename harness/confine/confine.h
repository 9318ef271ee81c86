// What the kernel is asked to hold a process to. docs/instructors/confinement.md tells the whole of
// it.
//
// Each function that cannot do its job ends the process, so nothing runs less confined than it was
// meant to.
#pragma once

#include <stdint.h>

constexpr int EXIT_UNCONFINED = 71;

// ---- kernel.c ----

// A seccomp program, as filters.c wrote it.
typedef struct {
    unsigned short length;
    uint64_t instructions[512];
} Filter;

void filter_read(Filter *filter, const char *folder, const char *name);
void filter_apply(const Filter *filter);

// Sets a limit of setrlimit(2), unless it is lower already.
void limit_lower(int resource, uint64_t soft, uint64_t hard);

// Leaves the process only these files and folders. `readable` ends with nullptr, and `writable` may
// be nullptr. Returns false if the kernel has no Landlock.
bool landlock_apply(const char *const *readable, const char *writable);

// ---- runner.c ----

typedef struct {
    bool landlock;
    bool nobody; // it was root, and is now a user who owns nothing
    bool chroot;
} Measures;

// For the runner, once it has opened all that it needs but /proc.
Measures confine_supervisor(const char *filters);

// For a child of that process, before it runs any of the solution.
void confine_worker(void);
