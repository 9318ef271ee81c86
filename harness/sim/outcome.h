// What a schedule came to.
//
// An Outcome is plain data in memory that is shared with the supervising process, so it survives
// any end of the process that wrote it. Its strings are literals or are held inside it.
#pragma once

#include "debug/dump.h"
#include "debug/symbols.h"
#include "sim/sim.h"

// The process's status when the harness itself cannot go on. That is never a verdict.
constexpr int EXIT_HARNESS = 70;

constexpr int MAX_MENTIONS = 6;
constexpr int MAX_EVENTS = 4096;
constexpr int MAX_OBJECTS = 1024;
constexpr int MAX_HOLDS = 256;
constexpr int KEPT_OUTPUT = 1 << 14;
constexpr int MAX_WAITED = 8;
constexpr int MAX_ORIGINS = 1024;

// Another place that the failure involves.
typedef struct {
    MentionCode code;
    int goroutine; // or 0
    Stack stack;
} Mention;

// A channel, a lock or a variable that the story speaks of.
typedef struct {
    const void *address;
    ObjectKind kind;
    const void *made_at; // for a channel or a timer
    char name[96];       // for anything else; may be empty

    // For a channel. They are kept here since it may be freed before its last event.
    int capacity;
    size_t element_size;
    TypeId element;
    bool element_sought;
} Object;

typedef struct Event {
    const char *kind;
    const char *reason; // why a goroutine parks
    int goroutine;      // 0 for a timer
    int other;          // the goroutine that it starts or wakes
    int object;         // an index into objects, or -1
    uint32_t step;
    int64_t time, value;
    bool has_value; // `value` is what was read or written
    bool racing;
    int length;              // of the channel's buffer, after a send or a receive
    char element[80];        // the value that is sent, offered or handed over, as text
    int awaited[MAX_WAITED]; // the objects that a goroutine parks on, ended by -1
    Stack stack;
} Event;

typedef struct {
    int object, goroutine;
    bool shared;
    Stack stack;
} Hold;

// How a goroutine came to be, for a report that names it after it has ended.
typedef struct {
    int number, parent;
    const void *entry, *created_at;
} Origin;

typedef struct {
    uint64_t heartbeat; // counts schedules

    Verdict verdict;
    FailureCode code;
    struct {
        int64_t number;
        char text[1024];
    } arguments[MAX_ARGUMENTS];
    char doing[256];   // what the test said that it was doing
    char variable[96]; // of a race
    int goroutine;     // the one at fault, or 0 if it is all of them
    Stack stack;
    const void *address; // of a race
    size_t size;
    uint32_t steps;
    uint64_t work;
    int64_t time;
    int mention_count;
    Mention mentions[MAX_MENTIONS];

    size_t output_size;
    char output[KEPT_OUTPUT]; // the end of it, as a ring

    // The journal, kept only while a schedule is being explained.
    uint64_t event_count;
    int object_count, hold_count, origin_count;
    Event events[MAX_EVENTS]; // the latest, as a ring
    Object objects[MAX_OBJECTS];
    Hold holds[MAX_HOLDS];
    Origin origins[MAX_ORIGINS];

    int view_count;
    GoroutineView views[MAX_GOROUTINES];
    int waits_for[MAX_GOROUTINES][MAX_WAITED]; // objects, ended by -1
    Plan plan;
} Outcome;

extern Outcome *outcome;

// Zeroed memory that forked processes share with their parent.
void *shared_memory(size_t size);

void outcome_reset(void);
void outcome_set_failure(Failure failure); // copies its texts
Failure outcome_failure(const Outcome *of);
Mention *outcome_mention(MentionCode code, int goroutine, const void *site);

// Like sched_fail, but blames no single goroutine. After either, sim_run returns if the verdict
// leaves the process sound. Otherwise the process ends.
[[noreturn]] void sched_fail_overall(Failure failure);

// sched_fail in two parts, for a caller that has more to add in between.
void outcome_begin_failure(Failure failure);
[[noreturn]] void outcome_end_process(void);

// For a failure inside a library or a sanitizer, whose frames only the unwind tables get past.
[[noreturn]] void outcome_end_with_exact_stack(void);

// A debugger stops here, with the failure's frames below it.
void chanlab_failed(void);

// ---- signals.c ----

// Turns faults, Ctrl-\ and the supervisor's CPU warning into outcomes.
void signals_install(void);
