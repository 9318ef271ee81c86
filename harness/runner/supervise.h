// Running schedules in a process that may die at any moment.
#pragma once

#include <sys/types.h>

#include "runner/options.h"

void supervise_init(const Options *options);

// Starts a test's account of processor time, which all its workers draw on.
void supervise_begin_test(void);
bool supervise_is_out_of_time(void);

// Gives this process the streams and signal handlers of one that runs schedules.
void become_worker(void);

// Runs job(argument) in a child, and returns when that has ended. If it was killed, or had to be,
// the shared outcome says so.
void supervise(void (*job)(void *), void *argument);

// Forks another supervisor, which ends with this one or by supervise_exit. Returns as fork does.
pid_t supervise_fork_peer(void);
[[noreturn]] void supervise_exit(int status);
