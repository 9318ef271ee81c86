// Files are real, but each schedule starts with none open.
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "posix/posix.h"

constexpr int MAX_OPEN = 1024;

// A stream or a folder owns its descriptor.
typedef struct {
    bool open;
    FILE *stream;
    DIR *folder;
} Descriptor;

static Descriptor descriptors[MAX_OPEN];

static void close_all(void) {
    for (int fd = 0; fd < MAX_OPEN; fd++) {
        if (descriptors[fd].stream)
            fclose(descriptors[fd].stream);
        else if (descriptors[fd].folder)
            closedir(descriptors[fd].folder);
        else if (descriptors[fd].open)
            close(fd);
        descriptors[fd] = (Descriptor){0};
    }
}

static int remember_as(int fd, FILE *stream, DIR *folder) {
    if (fd >= MAX_OPEN)
        sched_fail(failure_too_many_files(MAX_OPEN));
    if (fd > STDERR_FILENO) {
        descriptors[fd] = (Descriptor){true, stream, folder};
        sim_charge(COST_OF_OPENING);
        sim_at_end(close_all);
    }
    return fd;
}

static int remember(int fd) {
    return remember_as(fd, nullptr, nullptr);
}

static FILE *remember_stream(FILE *stream) {
    if (stream)
        remember_as(fileno(stream), stream, nullptr);
    return stream;
}

static DIR *remember_folder(DIR *folder) {
    if (folder)
        remember_as(dirfd(folder), nullptr, folder);
    return folder;
}

static void forget(int fd) {
    if (fd >= 0 && fd < MAX_OPEN)
        descriptors[fd] = (Descriptor){0};
}

EXPORT FILE *WRAP(fopen)(const char *path, const char *mode) {
    return remember_stream(fopen(path, mode));
}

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

EXPORT DIR *WRAP(opendir)(const char *path) {
    return remember_folder(opendir(path));
}

EXPORT DIR *WRAP(fdopendir)(int fd) {
    return remember_folder(fdopendir(fd));
}

EXPORT int WRAP(closedir)(DIR *folder) {
    forget(dirfd(folder));
    return closedir(folder);
}

EXPORT int WRAP(open)(const char *path, int flags, mode_t mode) {
    return remember(open(path, flags, mode));
}

EXPORT int WRAP(openat)(int folder, const char *path, int flags, mode_t mode) {
    return remember(openat(folder, path, flags, mode));
}

EXPORT int WRAP(creat)(const char *path, mode_t mode) {
    return remember(creat(path, mode));
}

EXPORT int WRAP(mkstemp)(char *pattern) {
    return remember(mkstemp(pattern));
}

EXPORT int WRAP(dup)(int fd) {
    return remember(dup(fd));
}

EXPORT int WRAP(close)(int fd) {
    if (fd >= 0 && fd <= STDERR_FILENO)
        return 0;
    forget(fd);
    return close(fd);
}

// Their names under _FILE_OFFSET_BITS=64.
SAME_AS(fopen64, fopen);
SAME_AS(tmpfile64, tmpfile);
SAME_AS(open64, open);
SAME_AS(openat64, openat);
SAME_AS(creat64, creat);
SAME_AS(mkstemp64, mkstemp);
