// Files are real, but each schedule starts with none open and with stdin at its beginning.
#include <fcntl.h>
#include <unistd.h>

#include "posix/posix.h"

enum { MAX_OPEN = 1024, COST_OF_OPENING = 200 };

// By descriptor. A stream owns its descriptor.
static FILE *streams[MAX_OPEN];
static bool opened[MAX_OPEN];

static void close_all(void) {
    for (int fd = 0; fd < MAX_OPEN; fd++) {
        if (streams[fd])
            fclose(streams[fd]);
        else if (opened[fd])
            close(fd);
        streams[fd] = NULL;
        opened[fd] = false;
    }
}

static void remember(int fd, FILE *stream) {
    if (fd >= MAX_OPEN)
        sim_fail(VERDICT_LIMIT, "files", "more than %d files are open at once", MAX_OPEN);
    if (fd <= STDERR_FILENO)
        return;
    streams[fd] = stream;
    opened[fd] = true;
    sim_charge(COST_OF_OPENING);
    sim_at_end(close_all);
}

static FILE *remember_stream(FILE *stream) {
    if (stream)
        remember(fileno(stream), stream);
    return stream;
}

static void forget(int fd) {
    if (fd >= 0 && fd < MAX_OPEN) {
        streams[fd] = NULL;
        opened[fd] = false;
    }
}

EXPORT FILE *WRAP(fopen)(const char *path, const char *mode) {
    return remember_stream(fopen(path, mode));
}

SAME_AS(fopen64, fopen);

EXPORT FILE *WRAP(fdopen)(int fd, const char *mode) {
    return fd == STDOUT_FILENO || fd == STDERR_FILENO ? stdout : remember_stream(fdopen(fd, mode));
}

EXPORT FILE *WRAP(tmpfile)(void) {
    return remember_stream(tmpfile());
}

EXPORT int WRAP(fclose)(FILE *stream) {
    if (stream == stdin || stream == stdout)
        return 0;
    forget(fileno(stream));
    return fclose(stream);
}

EXPORT int WRAP(open)(const char *path, int flags, mode_t mode) {
    int fd = open(path, flags, mode);
    remember(fd, NULL);
    return fd;
}

SAME_AS(open64, open);

EXPORT int WRAP(close)(int fd) {
    if (fd >= 0 && fd <= STDERR_FILENO)
        return 0;
    forget(fd);
    return close(fd);
}

EXPORT ssize_t WRAP(write)(int fd, const void *bytes, size_t size) {
    if (fd != STDOUT_FILENO && fd != STDERR_FILENO)
        return write(fd, bytes, size);
    if (size > 0)
        sim_access(bytes, size, false, CALLER);
    output_write(bytes, size);
    return (ssize_t)size;
}

// A buffer would carry one schedule's bytes into the next, and changes nothing that is checked.
EXPORT int WRAP(setvbuf)(void) {
    return 0;
}

SAME_AS(setbuf, setvbuf);
SAME_AS(setlinebuf, setvbuf);
