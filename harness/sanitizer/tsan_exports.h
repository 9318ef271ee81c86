// What ThreadSanitizer's runtime exports, but its headers leave out in some versions.
#pragma once

#include <stddef.h>
#include <stdint.h>

void __tsan_func_entry(const void *site);
void __tsan_func_exit(void);
void __tsan_read1_pc(const void *address, const void *site);
void __tsan_read4_pc(const void *address, const void *site);
void __tsan_write1_pc(const void *address, const void *site);
void __tsan_write4_pc(const void *address, const void *site);
void __tsan_write8_pc(const void *address, const void *site);
void __tsan_read_range_pc(const void *address, size_t size, const void *site);
void __tsan_write_range_pc(const void *address, size_t size, const void *site);
void AnnotateBenignRaceSized(const char *file, int line, const volatile void *address, size_t size,
                             const char *why);

// Later headers declare these too, so the types must be exactly theirs.
int __tsan_get_report_data(void *report, const char **kind, int *count, int *stacks, int *accesses,
                           int *locations, int *mutexes, int *threads, int *unique_threads,
                           void **sleep_trace, size_t trace_size);
int __tsan_get_report_mop(void *report, size_t index, int *thread, void **address, int *size,
                          int *write, int *atomic, void **trace, size_t trace_size);
int __tsan_get_report_thread(void *report, size_t index, int *thread, uint64_t *tid, int *running,
                             const char **name, int *parent, void **trace, size_t trace_size);
int __tsan_get_report_loc(void *report, size_t index, const char **kind, void **address,
                          void **start, size_t *size, int *thread, int *fd, int *suppressable,
                          void **trace, size_t trace_size);
