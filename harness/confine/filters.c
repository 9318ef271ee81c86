// Writes a seccomp filter to stdout. It is run once, when the harness is built, so that confining a
// process costs one system call and the runner needs no libseccomp.
//   filters tool|supervisor|worker [ARCHITECTURE]
//
// A call that is not listed fails with ENOSYS, which libraries can cope with. Only those
// that no library makes unasked stop the program.
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr int CHANGES_A_FILE = O_ACCMODE | O_CREAT | O_TRUNC;

static scmp_filter_ctx filter;

// libseccomp leaves out the calls that an architecture does not have.
static void add(uint32_t action, const char *calls, const struct scmp_arg_cmp *condition) {
    char *names = strdup(calls);
    for (char *rest = names, *name; (name = strsep(&rest, " "));) {
        int call = seccomp_syscall_resolve_name(name);
        if (seccomp_rule_add_array(filter, action, call, condition != nullptr, condition) != 0)
            errx(EXIT_FAILURE, "libseccomp refuses a rule for %s", name);
    }
    free(names);
}

#define BITS(argument, mask, value) &SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value)

// Memory, and the descriptors that are open already.
static void allow_basics(void) {
    add(SCMP_ACT_ALLOW,
        "read readv pread64 write writev lseek close dup brk munmap mremap madvise futex "
        "rt_sigprocmask rt_sigreturn sigaltstack restart_syscall getpid gettid clock_gettime "
        "gettimeofday "
        "sched_yield getrandom sysinfo getrlimit exit exit_group",
        nullptr);
    add(SCMP_ACT_ALLOW, "fcntl", &SCMP_A1(SCMP_CMP_EQ, F_GETFL));
}

static void allow_reading_limits(void) {
    add(SCMP_ACT_ALLOW, "prlimit64", &SCMP_A2(SCMP_CMP_EQ, 0));
}

// The compiler and the linker. They get no signal handlers, so a limit ends them on the spot.
static void tool(void) {
    allow_reading_limits();
    add(SCMP_ACT_ALLOW,
        "mmap mprotect open openat pwrite64 stat lstat fstat newfstatat statx access faccessat "
        "faccessat2 readlink readlinkat getcwd getdents64 unlink unlinkat umask uname getrusage",
        nullptr);
    // clang insists on making the folder for its IR, which the grader has made already.
    add(SCMP_ACT_ERRNO(EEXIST), "mkdir mkdirat", nullptr);
}

static void supervisor(void) {
    add(SCMP_ACT_ALLOW,
        "clone wait4 rt_sigtimedwait rt_sigaction set_robust_list prctl getppid dup2 "
        "dup3 fstat newfstatat",
        nullptr);
    add(SCMP_ACT_ALLOW, "mmap mprotect", BITS(2, PROT_EXEC, 0));
    add(SCMP_ACT_ALLOW, "openat", BITS(2, CHANGES_A_FILE, O_RDONLY));
    add(SCMP_ACT_ALLOW, "prlimit64", &SCMP_A0(SCMP_CMP_EQ, 0)); // its own
    add(SCMP_ACT_ALLOW, "kill", BITS(0, 1U << 31, 0));          // not to a group, or to everyone
}

// This one is added to the supervisor's.
static void worker(void) {
    allow_reading_limits();
    add(SCMP_ACT_ALLOW, "mprotect", BITS(2, PROT_EXEC, 0));
    // Shared pages can be kept without counting as the process's own.
    const struct scmp_arg_cmp plain[] = {*BITS(2, PROT_EXEC, 0), *BITS(3, MAP_SHARED, 0)};
    if (seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 2, plain) != 0)
        errx(EXIT_FAILURE, "libseccomp refuses a rule for mmap");
    // The C library and the sanitizers look for files, such as time zones, and can do without.
    add(SCMP_ACT_ERRNO(EACCES), "open openat", nullptr);
    add(SCMP_ACT_TRAP, "mmap mprotect", BITS(2, PROT_EXEC, PROT_EXEC));
    add(SCMP_ACT_TRAP,
        "fork vfork clone clone3 execve execveat socket socketpair kill tkill tgkill "
        "rt_sigqueueinfo rt_tgsigqueueinfo ptrace process_vm_readv process_vm_writev creat mkdir "
        "mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat "
        "truncate chmod fchmodat",
        nullptr);
}

int main(int argc, char **argv) {
    filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    if (!filter || argc < 2)
        errx(EXIT_FAILURE, "usage: filters tool|supervisor|worker [ARCHITECTURE]");
    if (argc > 2 && (seccomp_arch_remove(filter, SCMP_ARCH_NATIVE) != 0 ||
                     seccomp_arch_add(filter, seccomp_arch_resolve_name(argv[2])) != 0))
        errx(EXIT_FAILURE, "libseccomp does not know %s", argv[2]);
    allow_basics();
    if (strcmp(argv[1], "tool") == 0)
        tool();
    else if (strcmp(argv[1], "supervisor") == 0)
        supervisor();
    else
        worker();
    return seccomp_export_bpf(filter, STDOUT_FILENO) != 0;
}
