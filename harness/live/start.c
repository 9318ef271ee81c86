// Starting up, before the program's own constructors. The code that is running becomes the main
// goroutine, on the stack that it has, so `main` needs no wrapper.
#include <errno.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "debug/symbols.h"
#include "live/live.h"

Live live;

// The Makefile puts the runtime's code in a section of its own, after the program's.
extern const char __executable_start[], __start_chanlab_text[];

// Only the first object is looked at: the executable.
static int describe_program(struct dl_phdr_info *info, size_t, void *) {
    program_image = (ProgramImage){.path = "/proc/thread-self/exe",
                                   .base = (const char *)info->dlpi_addr,
                                   .code = __executable_start,
                                   .code_end = __start_chanlab_text};
    // Three thread-locals are ours. The race detector has many, and the program then none.
    size_t ours = sizeof(M *) + sizeof bytes_until_sample + sizeof handlers_running;
    for (int i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_TLS && info->dlpi_phdr[i].p_memsz > ours)
            live.thread_each = !DETECTS_RACES;
    return 1;
}

static int wanted_procs(void) {
    const char *text = getenv("GOMAXPROCS");
    if (text && *text) {
        char *end = nullptr;
        long count = strtol(text, &end, 10);
        if (*end || count < 1 || count > MAX_PROCS) {
            fprintf(stderr, "GOMAXPROCS must be a number from 1 to %d, not \"%s\"\n", MAX_PROCS,
                    text);
            _exit(2);
        }
        return (int)count;
    }
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MAX_PROCS;
}

[[gnu::constructor(101)]] EXPORT void chanlab_start(void) {
    dl_iterate_phdr(describe_program, nullptr);
    live.process = getpid();
    unwind_tables_init();
    os_fence_init();
    live.proc_count = wanted_procs();
    live.procs = os_map(live.proc_count * sizeof(P));
    if (!live.procs)
        fatal_resources("memory");
    for (P *p = live.procs + live.proc_count; p-- > live.procs;) {
        p->alarms.earliest = NEVER;
        p->next_idle = live.idle_procs;
        live.idle_procs = p;
    }
    live.eager = true;

    M *m = threads_init();
    switch_init(m);
    live_lock();
    procs_take_idle(m);
    live_unlock();
    poller_init();
    fatal_init();
    signals_init();
    monitor_start();
    errno = 0;
}
