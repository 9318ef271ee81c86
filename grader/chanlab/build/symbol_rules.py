"""What a program may call and define, judged by the symbols that the compiler made."""

import fnmatch
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache as once
from pathlib import Path

from chanlab.build import toolchain
from chanlab.course.lab import Ban

_PREFIX = "chanlab_"

# Why each cannot run on the simulator. Those that the runner simulates are never refused.
_UNSIMULATED = {
    "it starts or waits for another process": (
        "fork vfork _Fork clone exec[lv]* fexecve system popen posix_spawn* wait waitpid waitid "
        "wait[34] daemon"
    ),
    "signals are not simulated": (
        "signal __sysv_signal sigaction sigwait* sigtimedwait sigsuspend sigprocmask sigaltstack "
        "signalfd kill killpg tgkill raise alarm ualarm setitimer timer_create pause "
        "pthread_kill pthread_sig*"
    ),
    "it waits for the outside world, which a schedule cannot control": (
        "socket socketpair accept accept4 connect getaddrinfo gethostbyname pipe pipe2 mkfifo poll "
        "ppoll select pselect epoll_* eventfd* timerfd_* inotify_* mq_* aio_* msg[gsr][enc][tdv] "
        "semget semop shmget shm_open flock lockf"
    ),
    "TCP works only on the live scheduler: use `chanlab run`": f"{_PREFIX}tcp_*",
    "profiles work only on the live scheduler: use `chanlab run`": f"{_PREFIX}pprof_*",
    "it gives a different answer in each run": (
        "getrandom getentropy arc4random* getrusage times sched_getcpu getcpu getloadavg"
    ),
    "it takes over the stack or calls the kernel directly": (
        "*setjmp *longjmp* getcontext setcontext makecontext swapcontext syscall sbrk brk dlopen"
    ),
    "cleanup handlers are not simulated": "__pthread_*_cancel*",
    "atomics wider than 8 bytes are not simulated": "__tsan_atomic128_* __atomic_*",
    "it is not simulated": (
        "pthread_* sem_* thrd_* mtx_* cnd_* tss_* freopen* dup[23] fchdir clearenv mremap on_exit "
        "verr verrx error_at_line initstate setstate seed48 lcong48"
    ),
}
# These only fill in a struct. Robust mutexes would need more than that.
_HARMLESS = re.compile(r"pthread_(|mutex|cond|rwlock|barrier)attr_(?!setrobust).*")

# Names that the C library's headers and the compiler put in place of the program's.
_RENAMED = (
    (r"__tsan_atomic_weak_.*", "atomic_compare_exchange"),
    (r"__tsan_atomic\d*_(.*?)(_val)?", r"atomic_\1"),
    (r"__pthread_.*_cancel.*", "pthread_cleanup_push"),
    (r"__(isoc\d\d|sysv)_(.*)", r"\2"),
    (r"_+(atomic_.*|setjmp|sigsetjmp)", r"\1"),
    (rf"({_PREFIX}|__emutls_v\.)(.*)", r"\2"),
)

_FILE_CALLS = "fopen* open* creat* mkdir* rmdir rename* unlink* remove truncate*".split()

_THREAD_CALLS = "pthread_* sem_* thrd_* mtx_* cnd_*".split()

TEST_ONLY = "It belongs to the tests. A solution must also work where there are none."

_TEST_CALLS = Ban(
    calls=tuple(
        f"{_PREFIX}{name}"
        for name in (
            "fail* expect_* doing wait_blocked choose one_of goroutines_* timers_running task_* "
            "memory_in_use atomically_* gauge_* log_* gate_* mock_*"
        ).split()
    ),
    why=TEST_ONLY,
)
# These are for the message's sake. It is the kernel that stops a solution which finds another way.
_FILES = Ban(
    calls=tuple(
        "fopen fopen64 open open64 openat openat64 creat creat64 opendir scandir mkdir mkdirat "
        "rmdir rename renameat unlink unlinkat remove truncate link symlink chmod chdir stat "
        "access tmpfile tmpfile64 mkstemp mkstemp64 mkdtemp".split()
    ),
    why="A solution has no files. All that it needs comes from the tests, as arguments.",
)
_ESCAPES = Ban(
    calls=tuple(
        "dlsym dlvsym dlmopen dladdr* dlinfo dl_iterate_phdr _dl_* mprotect pkey_* ptrace prctl "
        "process_vm_* getauxval".split()
    ),
    why="It reaches into the harness that runs the tests.",
)


@dataclass(frozen=True)
class Symbols:
    defined: frozenset[str]
    used: frozenset[str]

    def __or__(self, other: Symbols) -> Symbols:
        return Symbols(self.defined | other.defined, self.used | other.used)


NO_SYMBOLS = Symbols(frozenset(), frozenset())


def list_symbols(objects: Iterable[Path]) -> str:
    return toolchain.tool_output([*toolchain.nm(), "-g", "-P", *objects])


def parse_symbols(listing: str) -> Symbols:
    rows = re.findall(r"^(\S+) ([A-Za-z]) ", listing, re.MULTILINE)
    return Symbols(
        frozenset(name for name, kind in rows if kind not in "Uwv"),
        frozenset(name for name, kind in rows if kind in "Uwv"),
    )


def is_go_h(symbol: str) -> bool:
    """Whether it has the prefix of the functions that chanlab's headers declare."""
    return symbol.startswith(_PREFIX)


@once
def source_name(symbol: str) -> str:
    """The name by which the program knows a symbol."""
    for pattern, name in _RENAMED:
        if found := re.fullmatch(pattern, symbol):
            return found.expand(name)
    return symbol


@once
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return _any_of(tuple(patterns)).match(name) is not None


def unsimulated(symbols: Symbols, runner: toolchain.Runner) -> list[tuple[str, str]]:
    """The functions that cannot be simulated, each with the reason."""
    refused = {}
    for name in sorted(symbols.used - symbols.defined - runner.wrapped):
        known = name in runner.symbols or name.startswith(("__", _PREFIX))
        if known and not _HARMLESS.fullmatch(name):
            why = next(
                (w for w, names in _UNSIMULATED.items() if _matches(name, names.split())), ""
            )
            if why:
                refused[source_name(name)] = why
    if "pthread_cleanup_push" in refused:
        refused.pop("sigsetjmp", None)  # part of that macro
    return list(refused.items())


def banned(symbols: Symbols, bans: Iterable[Ban]) -> list[tuple[str, str]]:
    """The functions that break a step's rules, each with the reason."""
    return [
        (source_name(name), ban.why)
        for ban in (*bans, _TEST_CALLS, _FILES, _ESCAPES)
        for name in sorted(symbols.used - symbols.defined)
        if _matches(name, ban.calls) or _matches(source_name(name), ban.calls)
    ]


def uses_threads(symbols: Symbols) -> bool:
    return any(_matches(name, _THREAD_CALLS) for name in symbols.used)


def uses_goroutines(symbols: Symbols) -> bool:
    """Whether it uses anything of chanlab's headers that a pthreads program has no use for."""
    return any(
        is_go_h(name) and source_name(name) not in ("todo", "panic") for name in symbols.used
    )


def uses_files(symbols: Symbols) -> bool:
    return any(_matches(name, _FILE_CALLS) for name in symbols.used - symbols.defined)


def missing(symbols: Symbols, runner: toolchain.Runner) -> list[str]:
    """What is used but defined nowhere. The linker supplies names that begin with __st."""
    absent = symbols.used - symbols.defined - runner.symbols - {"_GLOBAL_OFFSET_TABLE_"}
    return sorted(
        source_name(name) for name in absent if not name.startswith(("__start_", "__stop_"))
    )
