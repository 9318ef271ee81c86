// AddressSanitizer and UBSan: stack switches, poison, and reports.
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sanitizer/sanitizer.h"

void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address);

// The runtime's __asan_report_error has a seventh parameter that its header leaves out. It writes
// to that parameter's place on the stack, so a call with six would damage the caller's frame.
void report_error(const void *pc, void *frame, void *stack, void *address, int write, size_t size,
                  unsigned experiment) __asm__("__asan_report_error");

// The leak checker needs ptrace; the simulator's own heap does that job. Each goroutine gets a
// store for its locals, so the smallest is asked for.
EXPORT const char *__asan_default_options(void) {
    return "symbolize=0:detect_leaks=0:detect_stack_use_after_return=1:min_uar_stack_size_log=16:"
           "max_uar_stack_size_log=16:detect_odr_violation=0:allocator_may_return_null=1:"
           "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:malloc_context_size=0:"
           "quarantine_size_mb=16";
}

void fiber_adopt(Fiber *root) {
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, (void **)&root->bottom, &root->size);
    pthread_attr_destroy(&attributes);
}

void fiber_leave(Fiber *from, const Fiber *to) {
    __sanitizer_start_switch_fiber(&from->handle, to->bottom, to->size);
}

void fiber_arrive(Fiber *self) {
    __sanitizer_finish_switch_fiber(self->handle, nullptr, nullptr);
}

// A function whose locals were moved keeps a pointer to them on the stack.
static bool may_have_moved_frames(const Fiber *fiber, const void *stack_pointer) {
    constexpr int MOST_TO_SCAN = 1024; // words
    const void *const *word = stack_pointer;
    const void *const *top = (const void *const *)(fiber->bottom + fiber->size);
    if (top - word > MOST_TO_SCAN)
        return true;
    while (word < top && !fiber_moved_frame(fiber, *word).frame)
        word++;
    return word < top;
}

void fiber_discard_frames(Fiber *fiber, const void *stack_pointer) {
    sanitizer_unpoison(stack_pointer, fiber->bottom + fiber->size - (const char *)stack_pointer);
    if (!fiber->handle || !may_have_moved_frames(fiber, stack_pointer))
        return;
    // The only way to free a store of locals is to leave its fibre for good, so pretend to.
    void *own = nullptr;
    const void *bottom = nullptr;
    size_t size = 0;
    __sanitizer_start_switch_fiber(&own, fiber->bottom, fiber->size);
    __sanitizer_finish_switch_fiber(fiber->handle, &bottom, &size);
    __sanitizer_start_switch_fiber(nullptr, bottom, size);
    __sanitizer_finish_switch_fiber(own, nullptr, nullptr);
    fiber->handle = nullptr;
}

// ASan's own poisoning would be reported without a word of the stack.
static void mark_as_returned(const void *begin, const void *end) {
    constexpr int AFTER_RETURN = 0xf5;
    size_t scale = 0;
    size_t offset = 0;
    __asan_get_shadow_mapping(&scale, &offset);
    memset((char *)(((uintptr_t)begin >> scale) + offset), AFTER_RETURN,
           ((uintptr_t)end - (uintptr_t)begin) >> scale);
}

// A function whose locals are kept elsewhere has a pointer to them in its frame.
void fiber_abandon_frames(const Fiber *fiber, const void *frame) {
    void *const *top = (void *const *)(fiber->bottom + fiber->size);
    void *store = __asan_get_current_fake_stack();
    for (void *const *word = (void *const *)frame; word < top; word++) {
        void *begin = nullptr;
        void *end = nullptr;
        if (__asan_addr_is_in_fake_stack(store, *word, &begin, &end))
            mark_as_returned(begin, end);
    }
    mark_as_returned(frame, (const void *)top);
}

void sanitizer_check_returned_frames(bool on) {
    extern int __asan_option_detect_stack_use_after_return; // each function's prologue reads it
    __asan_option_detect_stack_use_after_return = on;
}

MovedFrame fiber_moved_frame(const Fiber *fiber, const void *address) {
    void *begin = nullptr;
    void *end = nullptr;
    void *store = fiber ? fiber->handle : __asan_get_current_fake_stack();
    void *frame = __asan_addr_is_in_fake_stack(store, (void *)address, &begin, &end);
    return (MovedFrame){(uintptr_t)frame, begin, end};
}

bool sanitizer_holds_local(const void *address) {
    return fiber_moved_frame(nullptr, address).frame;
}

void sanitizer_access(const void *address, size_t size, bool write, const void *site) {
    void *bad = __asan_region_is_poisoned((void *)address, size);
    void *frame = __builtin_frame_address(0);
    if (bad)
        report_error(site, frame, frame, bad, write, size, 0);
}

void sanitizer_atomic(void *address, size_t size, AtomicAccess access, int order,
                      const void *site) {
    sanitizer_access(address, size, access != ATOMIC_READ, site);
}

void sanitizer_poison(const void *address, size_t size) {
    __asan_poison_memory_region(address, size);
}

void sanitizer_unpoison(const void *address, size_t size) {
    __asan_unpoison_memory_region(address, size);
}

// An instrumented frame begins with a magic word, a description and its function's address. The
// description is "COUNT", then " OFFSET SIZE NAME_LENGTH NAME:LINE" for each local, by offset.
// ASan's own look-up cannot be used: it takes a lock that a report holds, and knows one fibre only.
static void find_local(BadAccess *access) {
    constexpr int LIVE_FRAME = 0x41B58AB3;
    constexpr int RETURNED_FRAME = 0x45E0360E;
    constexpr int FRAME_ALIGNMENT = 32;
    const uintptr_t *frame =
        (uintptr_t *)((uintptr_t)access->address & -(uintptr_t)FRAME_ALIGNMENT);
    for (int left = 65536 / FRAME_ALIGNMENT; *frame != LIVE_FRAME && *frame != RETURNED_FRAME;) {
        if (--left == 0)
            return;
        frame -= FRAME_ALIGNMENT / sizeof *frame;
    }
    access->function = (const void *)frame[2];
    access->has_returned = *frame == RETURNED_FRAME;
    long wanted = (const char *)access->address - (const char *)frame;
    char *text = (char *)frame[1];
    for (long count = strtol(text, &text, 10); count > 0; count--) {
        long offset = strtol(text, &text, 10);
        strtol(text, &text, 10);
        long length = strtol(text, &text, 10);
        text++;
        if (offset <= wanted || !access->local[0])
            snprintf(access->local, sizeof access->local, "%.*s", (int)strcspn(text, ": "), text);
        text += length;
    }
}

EXPORT void __asan_on_error(void) {
    BadAccess access = {.kind = __asan_get_report_description(),
                        .address = __asan_get_report_address(),
                        .size = __asan_get_report_access_size(),
                        .write = __asan_get_report_access_type()};
    if (strncmp(access.kind, "stack-", strlen("stack-")) == 0 && access.address)
        find_local(&access);
    on_bad_access(&access);
}

EXPORT void __ubsan_on_report(void) {
    const char *kind = nullptr;
    const char *message = nullptr;
    const char *file = nullptr;
    unsigned line = 0;
    unsigned column = 0;
    char *address = nullptr;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    on_undefined_behaviour(kind, message);
}
