// Built for --race only.
#include "sanitizer/detector.h"

#include <stdio.h>
#include <sys/mman.h>

#include "sanitizer/sanitizer.h"
#include "sanitizer/tsan_exports.h"

// The sanitizer has hooks of its own to fall back on, so nothing else would link ours in.
extern int race_count;
void __sanitizer_symbolize_flush(void);
[[gnu::used]] static void *const linked[] = {&race_count, (void *)__sanitizer_symbolize_flush};

// As in Go, the program goes on after a report, and its exit status becomes 66.
EXPORT const char *__tsan_default_options(void) {
    return "atexit_sleep_ms=0:report_thread_leaks=0:report_signal_unsafe=0:"
           "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:detect_deadlocks=0";
}

void *detector_new_fiber(int number, const void *site) {
    __tsan_func_entry(site);
    void *fiber = __tsan_create_fiber(0);
    __tsan_func_exit();
    char name[32];
    snprintf(name, sizeof name, "goroutine %d", number);
    __tsan_set_fiber_name(fiber, number ? name : "scheduler");
    return fiber;
}

void detector_end_fiber(void *fiber) {
    __tsan_destroy_fiber(fiber);
}

void detector_access(const void *address, size_t size, bool write, const void *site) {
    (write ? __tsan_write_range_pc : __tsan_read_range_pc)(address, size, site);
}

void detector_excuse(void *address, size_t size) {
    AnnotateBenignRaceSized(__FILE__, __LINE__, address, size, "");
}

bool detector_forget(void *pages, size_t size) {
    race_look_away(); // or the new mapping would count as a write
    void *fresh = mmap(pages, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    race_look_back();
    return fresh != MAP_FAILED;
}

bool detector_has_code_at(const void *pc) {
    extern const char chanlab_detector_start[], chanlab_detector_end[]; // see live/race.ld
    return (const char *)pc >= chanlab_detector_start && (const char *)pc < chanlab_detector_end;
}
