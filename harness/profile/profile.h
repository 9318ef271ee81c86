// Profiles, and what the files that take and write them offer each other.
// docs/learners/profiling.md has the overview. No function here parks a goroutine, so all work when
// the scheduler is stuck.
#pragma once

#include <stdio.h>

#include "debug/symbols.h"
#include "live/live.h"

constexpr int TRACE_DEPTH = 64;
constexpr int MAX_VALUES = 4;
enum { ALLOC_OBJECTS, ALLOC_SPACE, INUSE_OBJECTS, INUSE_SPACE }; // the values of a heap profile

// The program's return addresses, innermost first. An entry that is not in the program's code is a
// string, which stands for something that has no frame, such as "(runtime)".
typedef struct {
    int depth;
    const void *pc[TRACE_DEPTH];
} Trace;

typedef struct Record {
    Trace trace;               // first, so that a record can be compared as a trace
    double values[MAX_VALUES]; // estimates, so not whole numbers
    struct Record *next;
} Record;

typedef struct {
    const char *name, *unit;
} ValueType;

// What a kind of profile measures.
typedef struct {
    int count;
    ValueType types[MAX_VALUES];
    int preferred; // the one that is shown unless another is asked for
    ValueType period_type;
} Measures;

// A sum of values for each different trace.
typedef struct {
    const Measures *measures;
    int64_t period;         // how much of period_type passes between two samples
    int64_t time, duration; // when it began, since 1970, and how long it took if it took time
    Record *records;
    void *index;     // of the records, for tsearch
    bool incomplete; // memory ran out
} Profile;

// ---- trace.c ----

// The caller's stack, or in a signal handler that of the code which `context` describes.
void trace_take(Trace *trace, const ucontext_t *context);
void trace_from_stack(Trace *trace, const Stack *stack);

// The calls that an entry stands for, innermost first; none if it has no source. Needs report_lock.
int trace_places(const void *pc, SourcePlace places[MAX_INLINED]);

static inline Trace trace_named(const char *name) {
    return (Trace){1, {name}};
}

// ---- profile.c ----

Profile profile_make(const Measures *measures, int64_t period);

// Adds to the trace's record and returns it, or nullptr. It may allocate, but never frees.
Record *profile_add(Profile *profile, const Trace *trace, const double values[MAX_VALUES]);
void profile_merge(Profile *into, const Profile *from, int sign);
void profile_free(Profile *profile);

// A list to free, of the records that are not all zero: largest first, then nullptr.
const Record **profile_sorted(const Profile *profile);

// Between these, neither the heap profile nor the race detector sees what this thread does.
int64_t profiler_enter(void);
void profiler_leave(int64_t entered);

// All that follows is called between those two, but for heap_allocated and heap_freed.

// ---- goroutines.c, cpu.c, heap.c ----

Profile goroutines_profile(void);
bool goroutines_dump(FILE *out);

bool cpu_start(void); // false, with errno set, if it cannot
Profile cpu_stop(void);

Profile heap_profile(void);
Profile allocs_profile(void); // the same, preferring all that was ever allocated
void heap_allocated(const void *block, size_t size);
void heap_freed(const void *block);

// ---- allocator.c or allocator_race.c ----

void allocator_watch(void); // has the allocator call the two above

// ---- encode.c, text.c. Each returns false, with errno set, if it cannot. ----

bool profile_encode(FILE *out, const Profile *profile);
bool profile_print(FILE *out, const Profile *profile); // the goroutines or the heap
