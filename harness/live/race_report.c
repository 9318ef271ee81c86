// Data races, reported in Go's form. Built for --race only.
//
// The two hooks are ThreadSanitizer's, for programs that embed it. It calls them with its locks
// held, so they use its own symbolizer and allocate nothing. Its other findings it prints itself.
#include <sanitizer/common_interface_defs.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "debug/symbols.h"
#include "sanitizer/detector.h"
#include "sanitizer/sanitizer.h"

EXPORT bool on_report(void *report,
                      bool suppressed) __asm__("_ZN6__tsan8OnReportEPKNS_10ReportDescEb");
EXPORT bool on_finalize(bool failed) __asm__("_ZN6__tsan10OnFinalizeEb");

typedef struct {
    char name[32];
    int running;
    void *created_at[STACK_DEPTH];
} Party;

int race_count;
static char text[16384];
static size_t length;

[[gnu::format(printf, 1, 2)]] static void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, sizeof text - length, format, arguments);
    va_end(arguments);
    length += strlen(text + length);
}

static void flush(void) {
    syscall(SYS_write, STDERR_FILENO, text, length);
    length = 0;
}

// The detector's own frame is that of the library function that it stands in for, such as memcpy.
static void say_stack(void *const *trace) {
    for (int i = 0; i < STACK_DEPTH && trace[i]; i++) {
        char words[1024];
        if (symbols_in_program(trace[i])) {
            __sanitizer_symbolize_pc(trace[i], "  %f()\n      %s:%l", words, sizeof words);
            say("%s\n", words);
        } else if (detector_has_code_at(trace[i])) {
            __sanitizer_symbolize_pc(trace[i], "%f", words, sizeof words);
            static const char prefix[] = "__tsan_";
            say("  %s()\n", words + (strncmp(words, prefix, strlen(prefix)) ? 0 : strlen(prefix)));
        }
    }
}

static Party find_party(void *report, int count, int thread) {
    for (int i = 0; i < count && thread != 0; i++) {
        Party party = {0};
        const char *name = nullptr;
        int number = 0;
        __tsan_get_report_thread(report, i, &number, &(uint64_t){0}, &party.running, &name,
                                 &(int){0}, party.created_at, STACK_DEPTH);
        if (name)
            snprintf(party.name, sizeof party.name, "%s", name);
        else
            snprintf(party.name, sizeof party.name, "thread %d", number);
        if (number == thread)
            return party;
    }
    return (Party){.name = "main goroutine"};
}

static Party say_access(void *report, int index, int threads, void **address) {
    void *trace[STACK_DEPTH] = {0};
    int thread = 0;
    int write = 0;
    __tsan_get_report_mop(report, index, &thread, address, &(int){0}, &write, &(int){0}, trace,
                          STACK_DEPTH);
    Party party = find_party(report, threads, thread);
    static const char *const words[2][2] = {{"Read", "Write"},
                                            {"\nPrevious read", "\nPrevious write"}};
    say("%s at %p by %s:\n", words[index][write != 0], *address, party.name);
    say_stack(trace);
    return party;
}

static void say_location(void *report, void *address) {
    void *trace[STACK_DEPTH] = {0};
    const char *kind = "";
    size_t size = 0;
    __tsan_get_report_loc(report, 0, &kind, &(void *){0}, &(void *){0}, &size, &(int){0}, &(int){0},
                          &(int){0}, trace, STACK_DEPTH);
    if (strcmp(kind, "heap") == 0) {
        say("\nThe memory is in a block of %zu bytes, allocated at:\n", size);
        say_stack(trace);
    } else if (strcmp(kind, "global") == 0) {
        char name[256] = "";
        __sanitizer_symbolize_global(address, "%g", name, sizeof name);
        if (name[0])
            say("\nThe memory is in the variable %s.\n", name);
    }
}

// Returns true if it has dealt with the report.
bool on_report(void *report, bool suppressed) {
    const char *kind = nullptr;
    int accesses = 0;
    int locations = 0;
    int threads = 0;
    __tsan_get_report_data(report, &kind, &(int){0}, &(int){0}, &accesses, &locations, &(int){0},
                           &threads, &(int){0}, &(void *){0}, 1);
    if (suppressed || accesses != 2 || strcmp(kind, "data-race") != 0)
        return suppressed;

    race_count++;
    say("==================\nWARNING: DATA RACE\n");
    void *address = nullptr;
    Party parties[2] = {say_access(report, 0, threads, &address)};
    parties[1] = say_access(report, 1, threads, &address);
    if (locations > 0)
        say_location(report, address);
    for (Party *party = parties; party < parties + 2; party++) {
        if (!party->created_at[0])
            continue;
        say("\n%c%s (%s) created at:\n", party->name[0] - 'a' + 'A', party->name + 1,
            party->running ? "running" : "finished");
        say_stack(party->created_at);
    }
    say("==================\n");
    flush();
    return true;
}

bool on_finalize(bool failed) {
    if (race_count > 0) {
        say("Found %d data race(s)\n", race_count);
        flush();
    }
    return failed || race_count > 0;
}
