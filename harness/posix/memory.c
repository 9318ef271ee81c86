// malloc and its relatives, on the simulator's heap.
//
// New memory holds a fixed pattern, so reading it before it is set goes wrong the same way in every
// run. Memory that the C library allocated by itself is given back to the library.
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "posix/posix.h"
#include "sim/heap.h"

constexpr int USUAL_ALIGNMENT = 16;

static void *allocate(size_t size, size_t alignment, int fill, const void *site) {
    return memset(heap_alloc(size, alignment, MADE_BY_MALLOC, site), fill, size);
}

static size_t product(size_t count, size_t size) {
    size_t total = 0;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

// Returns the block that `pointer` may be freed as, or nullptr if it is the C library's.
static Block *block_to_free(const void *pointer) {
    Block *block = heap_block_at(pointer);
    if (block && block->made == MADE_BY_MALLOC && !block->freed_at)
        return block;
    if (!block && sanitizer_allocated(pointer))
        return nullptr;
    const Block *near = heap_block_near(pointer);
    if (near)
        heap_mention(near);
    if (block && block->made == MADE_BY_MALLOC)
        sched_fail(failure_double_free());
    sched_fail(block && block->made == MADE_CHANNEL ? failure_free_of_channel()
               : block && block->made == MADE_TIMER ? failure_free_of_timer()
                                                    : failure_free_of_unallocated());
}

static void *reallocate(void *pointer, size_t size, const void *site) {
    if (!pointer)
        return allocate(size, USUAL_ALIGNMENT, UNSET_BYTE, site);
    Block *block = block_to_free(pointer);
    if (!block)
        return realloc(pointer, size);
    void *moved = size ? allocate(size, USUAL_ALIGNMENT, UNSET_BYTE, site) : nullptr;
    if (moved)
        memcpy(moved, pointer, size < block->size ? size : block->size);
    heap_free(block, site);
    return moved;
}

EXPORT void *WRAP(malloc)(size_t size) {
    return allocate(size, USUAL_ALIGNMENT, UNSET_BYTE, CALLER);
}

EXPORT void *WRAP(calloc)(size_t count, size_t size) {
    return allocate(product(count, size), USUAL_ALIGNMENT, 0, CALLER);
}

EXPORT void *WRAP(realloc)(void *pointer, size_t size) {
    return reallocate(pointer, size, CALLER);
}

EXPORT void *WRAP(reallocarray)(void *pointer, size_t count, size_t size) {
    return reallocate(pointer, product(count, size), CALLER);
}

static void *allocate_aligned(size_t alignment, size_t size, const void *site) {
    if (alignment == 0 || (alignment & (alignment - 1)) != 0 || alignment > subject.limits.heap) {
        errno = EINVAL;
        return nullptr;
    }
    return allocate(size, alignment < USUAL_ALIGNMENT ? USUAL_ALIGNMENT : alignment, UNSET_BYTE,
                    site);
}

EXPORT void *WRAP(aligned_alloc)(size_t alignment, size_t size) {
    return allocate_aligned(alignment, size, CALLER);
}

SAME_AS(memalign, aligned_alloc);

EXPORT int WRAP(posix_memalign)(void **result, size_t alignment, size_t size) {
    *result = allocate_aligned(alignment, size, CALLER);
    return *result ? 0 : EINVAL;
}

EXPORT void WRAP(free)(void *pointer) {
    if (!pointer)
        return;
    Block *block = block_to_free(pointer);
    if (block)
        heap_free(block, CALLER);
    else
        free(pointer);
}

EXPORT size_t WRAP(malloc_usable_size)(void *pointer) {
    const Block *block = heap_block_at(pointer);
    return block ? block->size : malloc_usable_size(pointer);
}

static char *copy_string(const char *text, size_t length, const void *site) {
    return memcpy(allocate(length + 1, USUAL_ALIGNMENT, 0, site), text, length);
}

EXPORT char *WRAP(strdup)(const char *text) {
    return copy_string(text, strlen(text), CALLER);
}

EXPORT char *WRAP(strndup)(const char *text, size_t most) {
    return copy_string(text, strnlen(text, most), CALLER);
}

EXPORT __attribute__((format(printf, 2, 3))) int WRAP(asprintf)(char **result, const char *format,
                                                                ...) {
    char *text = nullptr;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length >= 0) {
        *result = copy_string(text, length, CALLER);
        free(text);
    }
    return length;
}

// The library would pass the program's buffer to its own realloc.
static ssize_t read_until(char **line, size_t *room, int delimiter, FILE *file, const void *site) {
    char *text = nullptr;
    size_t size = 0;
    stream_about_to_read(file, site);
    ssize_t length = getdelim(&text, &size, delimiter, file);
    if (length >= 0) {
        if (!*line || *room <= (size_t)length) {
            *room = 2 * (size_t)length + 1;
            *line = reallocate(*line, *room, site);
        }
        sim_access(*line, length + 1, true, site);
        memcpy(*line, text, length + 1);
    }
    free(text);
    return length;
}

EXPORT ssize_t WRAP(getdelim)(char **line, size_t *room, int delimiter, FILE *file) {
    return read_until(line, room, delimiter, file, CALLER);
}

EXPORT ssize_t WRAP(getline)(char **line, size_t *room, FILE *file) {
    return read_until(line, room, '\n', file, CALLER);
}
