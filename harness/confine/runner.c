// Confining the runner. Its supervisor runs none of the solution, but reads memory that the
// solution can write, so it too keeps no more than it needs.
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "confine/confine.h"

constexpr int NOBODY = 65534;
constexpr int MOST_ON_STDERR = 1 << 20;

static Filter worker_filter;

// The C library's versions signal every thread, and a sanitizer's own thread may not answer. This
// fails for anyone but root, and for root in a container that has only the one user.
static bool become_nobody(void) {
    syscall(SYS_setgroups, 0, nullptr);
    return syscall(SYS_setresgid, NOBODY, NOBODY, NOBODY) == 0 &&
           syscall(SYS_setresuid, NOBODY, NOBODY, NOBODY) == 0;
}

Measures confine_supervisor(const char *filters) {
    Filter own;
    filter_read(&own, filters, "supervisor");
    filter_read(&worker_filter, filters, "worker");
    limit_lower(RLIMIT_CORE, 0, 0);

    Measures measures;
    measures.landlock = landlock_apply((const char *[]){"/proc", nullptr}, nullptr);
    measures.chroot = chroot("/proc") == 0 && chdir("/") == 0;
    measures.nobody = geteuid() == 0 && become_nobody();
    prctl(PR_SET_PDEATHSIG, SIGKILL); // which a change of user undoes
    filter_apply(&own);
    return measures;
}

void confine_worker(void) {
    // It keeps stderr, where a sanitizer explains a fault of its own. Writes beyond this just fail.
    signal(SIGXFSZ, SIG_IGN);
    limit_lower(RLIMIT_FSIZE, MOST_ON_STDERR, MOST_ON_STDERR);
    filter_apply(&worker_filter);
}
