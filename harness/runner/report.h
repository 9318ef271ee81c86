// One test's result, as a line of JSON on stdout. search/runner.py, in the grader, reads it.
#pragma once

#include "sim/search/search.h"

// `plan` repeats a failure; it is nullptr if none is known to.
void report(const char *name, const char *about, const Tally *tally, const Outcome *result,
            const Plan *plan);
