// Before version 2.33, glibc's shared library has no stat, and each executable links its own from
// an archive. A program is not linked with that archive, so it gets these.
#include <sys/stat.h>

#if !__GLIBC_PREREQ(2, 33)

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/compiler.h"

// The header defines these names inline, so each gets its name from the assembler.
EXPORT int shared_fstatat(int, const char *, struct stat *, int) __asm__("fstatat");
EXPORT int shared_stat(const char *, struct stat *) __asm__("stat");
EXPORT int shared_lstat(const char *, struct stat *) __asm__("lstat");
EXPORT int shared_fstat(int, struct stat *) __asm__("fstat");

int shared_fstatat(int folder, const char *path, struct stat *status, int flags) {
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

int shared_stat(const char *path, struct stat *status) {
    return shared_fstatat(AT_FDCWD, path, status, 0);
}

int shared_lstat(const char *path, struct stat *status) {
    return shared_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int shared_fstat(int file, struct stat *status) {
    return (int)syscall(SYS_fstat, file, status);
}

#endif
