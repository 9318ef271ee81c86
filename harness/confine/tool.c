// Preloaded into the compiler and the linker, to confine them before they read a solution.
//
// The environment holds CHANLAB_FILTERS, CHANLAB_CPU (in seconds), CHANLAB_MEMORY, CHANLAB_STACK
// and CHANLAB_FILE_SIZE (in bytes), and real paths: CHANLAB_WRITE, and any number of variables that
// begin with CHANLAB_READ.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "confine/confine.h"

#define REPLACES __attribute__((visibility("default")))

static const char **readable;

static uint64_t setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtoull(text, nullptr, 10) : 0;
}

static const char **list_readable(void) {
    size_t count = 0;
    while (environ[count])
        count++;
    const char **paths = (const char **)calloc(count + 1, sizeof *paths);
    count = 0;
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "CHANLAB_READ", strlen("CHANLAB_READ")) == 0)
            paths[count++] = strchr(*entry, '=') + 1;
    return paths;
}

[[gnu::constructor]] static void confine_tool(void) {
    Filter filter;
    filter_read(&filter, getenv("CHANLAB_FILTERS"), "tool");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    limit_lower(RLIMIT_CORE, 0, 0);
    limit_lower(RLIMIT_CPU, setting("CHANLAB_CPU"), 2 * setting("CHANLAB_CPU"));
    limit_lower(RLIMIT_AS, setting("CHANLAB_MEMORY"), setting("CHANLAB_MEMORY"));
    limit_lower(RLIMIT_STACK, setting("CHANLAB_STACK"), setting("CHANLAB_STACK"));
    limit_lower(RLIMIT_FSIZE, setting("CHANLAB_FILE_SIZE"), setting("CHANLAB_FILE_SIZE"));
    const char **paths = list_readable();
    landlock_apply(paths, getenv("CHANLAB_WRITE"));
    readable = paths;
    filter_apply(&filter);
    dprintf(STDOUT_FILENO, "confined\n"); // the loader goes on even if it cannot load this file
}

static bool may_read(const char *real) {
    for (const char **allowed = readable; *allowed; allowed++) {
        size_t length = strlen(*allowed);
        if (strncmp(real, *allowed, length) == 0 && (real[length] == '/' || !real[length]))
            return true;
    }
    return false;
}

// Every file that a source can name, by #include, #embed or .incbin, is opened through here. So
// those are refused in the same way with Landlock and without.
REPLACES int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (readable && !(flags & O_CREAT)) {
        char real[PATH_MAX];
        if (!realpath(path, real))
            return -1;
        if (!may_read(real)) {
            errno = EACCES;
            return -1;
        }
    }
    return openat(AT_FDCWD, path, flags, mode);
}

REPLACES int open64(const char *path, int flags, ...) __attribute__((alias("open")));
