// seccomp, resource limits and Landlock, none of which needs root or a namespace.
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "confine/confine.h"
#include "confine/landlock.h"

static void give_up_new_privileges(void) {
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        err(EXIT_UNCONFINED, "no_new_privs");
}

void filter_read(Filter *filter, const char *folder, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.bpf", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        err(EXIT_UNCONFINED, "%s", path);
    size_t size = fread(filter->instructions, 1, sizeof filter->instructions, file);
    if (!feof(file))
        errx(EXIT_UNCONFINED, "%s is too long", path);
    filter->length = size / sizeof(struct sock_filter);
    fclose(file);
}

void filter_apply(const Filter *filter) {
    struct sock_fprog program = {filter->length, (struct sock_filter *)filter->instructions};
    give_up_new_privileges();
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        err(EXIT_UNCONFINED, "seccomp");
}

void limit_lower(int resource, uint64_t soft, uint64_t hard) {
    struct rlimit limit = {0};
    getrlimit(resource, &limit);
    limit.rlim_cur = soft < limit.rlim_cur ? soft : limit.rlim_cur;
    limit.rlim_max = hard < limit.rlim_max ? hard : limit.rlim_max;
    if (setrlimit(resource, &limit) != 0)
        err(EXIT_UNCONFINED, "setrlimit");
}

static void allow(int ruleset, const char *path, uint64_t rights) {
    LandlockPathRule rule = {rights, open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0 ||
        syscall(LANDLOCK_ADD_RULE, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
        err(EXIT_UNCONFINED, "Landlock: %s", path);
    close(rule.parent_fd);
}

bool landlock_apply(const char *const *readable, const char *writable) {
    const uint64_t all = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1;
    long version = syscall(LANDLOCK_CREATE_RULESET, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < 1)
        return false;
    // The compiler lists folders to find its own parts, and nothing can make it tell what it saw.
    LandlockRuleset handled = {.files = writable ? all & ~LANDLOCK_ACCESS_FS_READ_DIR : all,
                               .scopes =
                                   version >= LANDLOCK_SCOPES_SINCE ? LANDLOCK_SCOPE_SIGNAL : 0};
    int ruleset = (int)syscall(LANDLOCK_CREATE_RULESET, &handled, sizeof handled, 0);
    if (ruleset < 0)
        err(EXIT_UNCONFINED, "Landlock");
    for (; *readable; readable++)
        allow(ruleset, *readable, LANDLOCK_ACCESS_FS_READ_FILE);
    if (writable)
        allow(ruleset, writable, handled.files & ~LANDLOCK_ACCESS_FS_EXECUTE);
    give_up_new_privileges();
    if (syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0) != 0)
        err(EXIT_UNCONFINED, "Landlock");
    close(ruleset);
    return true;
}
