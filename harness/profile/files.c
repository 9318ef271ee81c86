// Profiles written to files.
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "gopprof.h"
#include "profile/profile.h"

static unsigned lock; // protects the next two
static FILE *cpu_file;
static pid_t process; // that has started a CPU profile, if one has

static FILE *create(const char *path) {
    if (!path)
        errno = EINVAL;
    return path ? fopen(path, "we") : nullptr;
}

// Closes the file and frees the profile.
static bool save(FILE *file, Profile profile) {
    bool written = profile_encode(file, &profile);
    profile_free(&profile);
    return fclose(file) == 0 && written;
}

static int write_now(const char *path, Profile (*take)(void)) {
    int64_t entered = profiler_enter();
    FILE *file = create(path);
    bool saved = file && save(file, take());
    profiler_leave(entered);
    return saved ? 0 : -1;
}

int pprof_write_goroutines(const char *path) {
    sched_current(); // so that a thread of the program's is in its own profile
    return write_now(path, goroutines_profile);
}

int pprof_write_heap(const char *path) {
    return write_now(path, heap_profile);
}

static void stop_at_exit(void) {
    if (getpid() == process) // and not a forked child
        pprof_stop_cpu();
}

// The file is created second, so that a call that is refused empties none.
int pprof_start_cpu(const char *path) {
    sched_current();
    int64_t entered = profiler_enter();
    os_lock(&lock);
    bool started = cpu_start();
    if (started)
        cpu_file = create(path);
    if (started && !cpu_file) {
        int why = errno;
        Profile unwanted = cpu_stop();
        profile_free(&unwanted);
        errno = why;
        started = false;
    }
    if (started && !process) {
        process = getpid();
        atexit(stop_at_exit);
    }
    os_unlock(&lock);
    profiler_leave(entered);
    return started ? 0 : -1;
}

int pprof_stop_cpu(void) {
    int64_t entered = profiler_enter();
    os_lock(&lock);
    if (!cpu_file)
        errno = EINVAL;
    bool saved = cpu_file && save(cpu_file, cpu_stop());
    cpu_file = nullptr;
    os_unlock(&lock);
    profiler_leave(entered);
    return saved ? 0 : -1;
}
