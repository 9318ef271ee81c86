// Reading from a stream that threads share, locking one, and writing to the captured output.
#include <stdarg.h>
#include <unistd.h>

#include "posix/posix.h"
#include "sim/heap.h"

// Who reads next is part of the schedule. To the search, all input is one object.
void stream_about_to_read(FILE *stream, const void *site) {
    static char input;
    if (sim.alive > 1)
        sim_point(OP_MOCK, &input, site);
    if (!stream || !feof(stream))
        sched_progress();
}

// The tail call lets the sanitizers see the program as the caller.
#define READER(type, name, stream, parameters, ...)                                                \
    EXPORT type WRAP(name) parameters {                                                            \
        stream_about_to_read(stream, CALLER);                                                      \
        [[clang::musttail]] return name(__VA_ARGS__);                                              \
    }

READER(char *, fgets, stream, (char *line, int room, FILE *stream), line, room, stream)
READER(size_t, fread, stream, (void *to, size_t size, size_t count, FILE *stream), to, size, count,
       stream)
READER(ssize_t, read, nullptr, (int fd, void *to, size_t size), fd, to, size)
READER(int, fgetc, stream, (FILE * stream), stream)
READER(int, getchar, stdin, (void))
SAME_AS(getc, fgetc);

#define SCANNER(name, stream, ...)                                                                 \
    EXPORT int WRAP(name)(__VA_ARGS__, ...) {                                                      \
        stream_about_to_read(stream, CALLER);                                                      \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        int count = vfscanf(stream, format, arguments);                                            \
        va_end(arguments);                                                                         \
        return count;                                                                              \
    }

// The names that <stdio.h> gives them, before and from glibc 2.38.
SCANNER(__isoc99_scanf, stdin, const char *format)
SCANNER(__isoc99_fscanf, stream, FILE *stream, const char *format)
SAME_AS(__isoc23_scanf, __isoc99_scanf);
SAME_AS(__isoc23_fscanf, __isoc99_fscanf);

typedef struct StreamLock {
    pthread_mutex_t mutex;
    const FILE *stream;
    struct StreamLock *next;
} StreamLock;

static StreamLock *stream_locks;

static void forget_stream_locks(void) {
    stream_locks = nullptr;
}

static pthread_mutex_t *lock_of(const FILE *stream) {
    for (StreamLock *lock = stream_locks; lock; lock = lock->next)
        if (lock->stream == stream)
            return &lock->mutex;
    StreamLock *lock = heap_alloc_zeroed(sizeof *lock);
    *lock = (StreamLock){PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, stream, stream_locks};
    stream_locks = lock;
    sim_at_end(forget_stream_locks);
    return &lock->mutex;
}

EXPORT void WRAP(flockfile)(FILE *stream) {
    lock_acquire(lock_of(stream), NEVER, CALLER);
}

EXPORT int WRAP(ftrylockfile)(FILE *stream) {
    return lock_acquire(lock_of(stream), DO_NOT_WAIT, CALLER);
}

EXPORT void WRAP(funlockfile)(FILE *stream) {
    lock_release(lock_of(stream), CALLER);
}

static bool is_captured(int fd) {
    return fd == STDOUT_FILENO || fd == STDERR_FILENO;
}

EXPORT int WRAP(fileno)(FILE *stream) {
    return stream == stdout ? STDOUT_FILENO : fileno(stream);
}

EXPORT ssize_t WRAP(write)(int fd, const void *bytes, size_t size) {
    if (!is_captured(fd))
        return write(fd, bytes, size);
    if (size > 0)
        sim_access(bytes, size, false, CALLER);
    output_write(bytes, size);
    return (ssize_t)size;
}

EXPORT __attribute__((format(printf, 2, 0))) int WRAP(vdprintf)(int fd, const char *format,
                                                                va_list arguments) {
    return is_captured(fd) ? vfprintf(stdout, format, arguments) : vdprintf(fd, format, arguments);
}

EXPORT __attribute__((format(printf, 2, 3))) int WRAP(dprintf)(int fd, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = WRAP(vdprintf)(fd, format, arguments);
    va_end(arguments);
    return length;
}

// A buffer would carry one schedule's bytes into the next, and changes nothing that is checked.
EXPORT int WRAP(setvbuf)(void) {
    return 0;
}

SAME_AS(setbuf, setvbuf);
SAME_AS(setbuffer, setvbuf);
SAME_AS(setlinebuf, setvbuf);
