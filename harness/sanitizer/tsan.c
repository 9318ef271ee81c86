// ThreadSanitizer: fibres, accesses made for the program, and race reports.
#include <errno.h>
#include <sanitizer/tsan_interface_atomic.h>
#include <string.h>

#include "sanitizer/sanitizer.h"
#include "sanitizer/tsan_exports.h"

// The harness names places itself, which is faster than TSan's symbolizer and starts no process.
// Reading and writing files must not order goroutines.
EXPORT const char *__tsan_default_options(void) {
    return "symbolize=0:atexit_sleep_ms=0:io_sync=0:detect_deadlocks=0:report_thread_leaks=0:"
           "report_signal_unsafe=0:report_destroy_locked=0:allocator_may_return_null=1:"
           "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:"
           "no_huge_pages_for_shadow=1";
}

void fiber_adopt(Fiber *root) {
    root->handle = race_fiber();
    AnnotateBenignRaceSized(__FILE__, __LINE__, &errno, sizeof errno,
                            "goroutines share its address, but each has its own value");
}

void fiber_create(Fiber *fiber, const Fiber *root) {
    constexpr int CROWD = 200;
    static int created; // TSan numbers threads in order of creation, and none is ever destroyed
    void *self = race_fiber();
    race_switch(root->handle);
    fiber->handle = __tsan_create_fiber(0);
    fiber->thread = ++created;
    fibers_are_crowded = created > CROWD;
    race_switch(self);
    if (sanitizer_ignores_races) {
        race_switch(fiber->handle);
        race_look_away();
        race_switch(self);
    }
}

void sanitizer_access(const void *address, size_t size, bool write, const void *site) {
    bool aligned = ((uintptr_t)address & (size - 1)) == 0;
    if (size == 4 && aligned)
        (write ? __tsan_write4_pc : __tsan_read4_pc)(address, site);
    else if (size == 8 && aligned && write)
        __tsan_write8_pc(address, site);
    else if (size == 1)
        (write ? __tsan_write1_pc : __tsan_read1_pc)(address, site);
    else
        (write ? __tsan_write_range_pc : __tsan_read_range_pc)(address, size, site);
}

#define TELL(bits)                                                                                 \
    case (bits) / 8: {                                                                             \
        __tsan_atomic##bits *cell = address;                                                       \
        if (access == ATOMIC_READ)                                                                 \
            __tsan_atomic##bits##_load(cell, order);                                               \
        else if (access == ATOMIC_WRITE)                                                           \
            __tsan_atomic##bits##_store(cell, *cell, order);                                       \
        else                                                                                       \
            __tsan_atomic##bits##_fetch_add(cell, 0, order);                                       \
        break;                                                                                     \
    }

void sanitizer_atomic(void *address, size_t size, AtomicAccess access, int order,
                      const void *site) {
    __tsan_func_entry(site);
    switch (size) {
        TELL(8)
        TELL(16)
        TELL(32)
        TELL(64)
    default:
        break;
    }
    __tsan_func_exit();
}

static RacingAccess read_access(void *report, size_t index) {
    RacingAccess access = {0};
    int write = 0;
    int atomic = 0;
    __tsan_get_report_mop(report, index, &access.thread, (void **)&access.address, &access.size,
                          &write, &atomic, (void **)access.sites, RACE_FRAMES);
    access.write = write;
    return access;
}

EXPORT void __tsan_on_report(void *report) {
    const char *kind = nullptr;
    int accesses = 0;
    int unused = 0;
    void *trace = nullptr;
    __tsan_get_report_data(report, &kind, &unused, &unused, &accesses, &unused, &unused, &unused,
                           &unused, &trace, 1);
    if (accesses < 2)
        return;
    RacingAccess current = read_access(report, 0);
    RacingAccess previous = read_access(report, 1);
    on_data_race(&current, &previous);
}
