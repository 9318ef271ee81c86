// Profiles of a program on the live scheduler (`chanlab run`), for `chanlab profile` or for
// `go tool pprof`. A call that fails returns -1 and sets errno. The manual is
// docs/learners/profiling.md.
#pragma once

#include "go.h"

#pragma GCC visibility push(default)

// Serves /debug/pprof/ until the program ends, and returns the port. The server has threads of its
// own, so it answers whatever the goroutines do. The address is as for tcp_listen: ":6060" is on
// 127.0.0.1 only, and port 0 picks a free one.
int pprof_serve(const char *address) CHANLAB_NAME(pprof_serve);

// Where each goroutine is now, and which calls allocated the heap. Both return 0.
int pprof_write_goroutines(const char *path) CHANLAB_NAME(pprof_write_goroutines);
int pprof_write_heap(const char *path) CHANLAB_NAME(pprof_write_heap);

// Where processor time goes between the two calls, or until the program exits. Both return 0.
// Starting fails with EBUSY if a CPU profile is being taken, and stopping with EINVAL if none is.
int pprof_start_cpu(const char *path) CHANLAB_NAME(pprof_start_cpu);
int pprof_stop_cpu(void) CHANLAB_NAME(pprof_stop_cpu);

#pragma GCC visibility pop
