// Confines the runner of a lab's step. Both do nothing without the option --confine.
#pragma once

#include "runner/options.h"

// Call this once the program is loaded. Files cannot be opened afterwards.
void lock_down_supervisor(const Options *options);
void lock_down_worker(void);
