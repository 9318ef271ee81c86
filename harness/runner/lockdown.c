#include "runner/lockdown.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "debug/symbols.h"

static const Options *confined;
static int sources[MAX_SOURCES];

// No hidden test is among these, so none is ever in the memory of a process that has the solution.
static FILE *reopen_source(const char *path, const char *mode) {
    for (int i = 0; i < confined->source_count; i++) {
        if (strcmp(confined->sources[i], path) != 0 || lseek(sources[i], 0, SEEK_SET) != 0)
            continue;
        int copy = dup(sources[i]);
        return copy < 0 ? nullptr : fdopen(copy, "r");
    }
    return nullptr;
}

void lock_down_supervisor(const Options *options) {
    if (!options->confine)
        return;
    confined = options;
    for (int i = 0; i < options->source_count; i++)
        sources[i] = open(options->sources[i], O_RDONLY | O_CLOEXEC);
    symbols_open_source = reopen_source;
    symbols_function(program_image.code); // the first look-up opens the program's file
    confine_supervisor(options->confine);
}

void lock_down_worker(void) {
    if (confined)
        confine_worker();
}
