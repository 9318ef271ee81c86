// The runner's command line. The grader is its user; see the usage text in options.c.
#pragma once

#include "sim/search/search.h"

constexpr int MAX_SOURCES = 128;

typedef struct {
    const char *program;
    char **names; // of tests, or with --main the program's own argv
    int name_count;
    bool has_main;
    bool no_race, threads;
    bool in_process;   // for a debugger: follow the plan with no supervisor
    bool quick;        // report a failure as found, with no shrinking or story
    bool stop;         // at the first test that fails
    int scale_divisor; // tests at scale run this many times fewer schedules than they ask for
    const char *plan;  // follow this, and do not search
    const char *input;
    bool first_come; // with --main; a test says for itself, as it does of stalls
    int64_t stall;
    int team;     // processes that share a proof which goes on to the end, or 0
    int progress; // the descriptor for news of it, or 0
    Budget budget;
    Limits limits;
    int cpu_seconds;       // for one schedule
    int total_cpu_seconds; // for one test, or 0 for no limit
    const char *confine;   // the folder of seccomp filters
    const char *sources[MAX_SOURCES];
    int source_count;
} Options;

Options options_parse(int argc, char **argv);
