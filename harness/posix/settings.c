// State that the C library keeps for the process, put back for each schedule: the environment, the
// locale, the working folder, stdin's position and getopt's.
#include <getopt.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "posix/unsafe.h"
#include "sim/heap.h"

static HiddenState getopt_state, environment_state;
static bool getopt_started;

void process_begin(bool has_input) {
    optind = opterr = 1;
    getopt_started = false;
    if (has_input) {
        (void)fseek(stdin, 0, SEEK_SET);
        fflush(stdin); // drops what it has read ahead, and moves the descriptor too
        lseek(STDIN_FILENO, 0, SEEK_SET);
    }
    clearerr(stdin);
}

// Only an optind of 0 makes glibc forget the last schedule's arguments.
static void start_getopt(char *const *argv, const char *letters) {
    int index = optind;
    if (getopt_started)
        return;
    optind = 0;
    getopt(1, argv, letters); // NOLINT(bugprone-unused-return-value)
    optind = index;
    getopt_started = true;
}

EXPORT int WRAP(getopt)(int argc, char *const *argv, const char *letters) {
    hidden_state_access(&getopt_state, true, "getopt", nullptr, CALLER);
    start_getopt(argv, letters);
    return getopt(argc, argv, letters);
}

#define LONG_GETOPT(name)                                                                          \
    EXPORT int WRAP(name)(int argc, char *const *argv, const char *letters,                        \
                          const struct option *options, int *index) {                              \
        hidden_state_access(&getopt_state, true, #name, nullptr, CALLER);                          \
        start_getopt(argv, letters);                                                               \
        return name(argc, argv, letters, options, index);                                          \
    }

LONG_GETOPT(getopt_long)
LONG_GETOPT(getopt_long_only)

static char **first_environment;

static void restore_environment(void) {
    environ = first_environment;
    first_environment = nullptr;
    tzset();
}

// The library changes its list in place, so it gets a copy.
static void change_environment(const char *function, const void *site) {
    hidden_state_access(&environment_state, true, function, nullptr, site);
    if (first_environment)
        return;
    size_t size = sizeof *environ;
    for (char **entry = environ; *entry; entry++)
        size += sizeof *entry;
    first_environment = environ;
    environ = (char **)memcpy(heap_alloc_zeroed(size), (void *)environ, size);
    sim_at_end(restore_environment);
}

EXPORT int WRAP(setenv)(const char *name, const char *value, int replace) {
    change_environment("setenv", CALLER);
    return setenv(name, value, replace);
}

EXPORT int WRAP(putenv)(char *entry) {
    change_environment("putenv", CALLER);
    return putenv(entry);
}

EXPORT int WRAP(unsetenv)(const char *name) {
    change_environment("unsetenv", CALLER);
    return unsetenv(name);
}

EXPORT char *WRAP(getenv)(const char *name) {
    hidden_state_access(&environment_state, false, "getenv", nullptr, CALLER);
    return getenv(name);
}

static void restore_locale(void) {
    (void)setlocale(LC_ALL, "C");
}

// Without a name, it only asks.
EXPORT char *WRAP(setlocale)(int category, const char *name) {
    hidden_state_access(OWN_STATE, name != nullptr, "setlocale", "uselocale", CALLER);
    sim_at_end(restore_locale);
    return UNWATCHED(setlocale(category, name));
}

static char first_folder[PATH_MAX];

static void restore_folder(void) {
    if (chdir(first_folder) == 0)
        first_folder[0] = '\0';
}

EXPORT int WRAP(chdir)(const char *path) {
    if (!first_folder[0] && !getcwd(first_folder, sizeof first_folder))
        return -1;
    sim_at_end(restore_folder);
    return chdir(path);
}
