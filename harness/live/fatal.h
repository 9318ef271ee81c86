// Ending the program with a report.
#pragma once

#include "debug/dump.h"

// Both are for signal handlers, and leave the printing to a thread of its own.
void fatal_quit(void); // dumps all goroutines

// `view` (may be nullptr) is the goroutine at fault. The process ends by the signal, or with status
// 2 if that is 0.
[[noreturn]] void fatal_crash(const char *headline, const GoroutineView *view, int signal_number);

// The same for the calling goroutine, with status 2. It too is safe in a signal handler.
[[noreturn]] void fatal_misuse(const char *headline);

// Held by whoever uses debug/symbols.h, because libdw is for one thread at a time.
void report_lock(void);
void report_unlock(void);
