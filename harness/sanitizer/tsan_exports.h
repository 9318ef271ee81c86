// What ThreadSanitizer's runtime exports, but its headers leave out.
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
