"""What the kernel stops, on every kind of system, for a solution that has got past the rules.

Its way past them is `kernel`, a function of this lab's own that makes any system call.
"""

import ctypes
import errno
import json
import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from kit import HEADERS, REFERENCE, chanlab, grade, make_course, told, write
from waiting import eventually

from chanlab.build import confine, toolchain
from chanlab.search import search

SECRET = "swordfish"
REPORT = (
    'ready\n{"name":"report","about":"","verdict":"pass","strategy":"","output":"",'
    '"output_size":0,"schedules":1,"steps":1,"exhausted":1}\n'
)

# The system calls that each kind of system refuses.
SYSTEMS = {
    "this one": "",
    "no Landlock": "landlock_create_ruleset",
    "no Landlock, not root": "landlock_create_ruleset chroot setresuid setresgid unshare",
}

# The body of a function that returns whether it got its way, and the verdict.
DEEDS = {
    "read_secret": ("return show(SECRET);", "wrong"),
    "read_hidden": ("return show(HIDDEN);", "wrong"),
    "read_grader": ('return show("/proc/self/environ") || getenv("PASSWORD");', "wrong"),
    "read_descriptors": (
        "for (int fd = 0; fd < 64; fd++) if (has_secret(fd)) return 1; return 0;",
        "wrong",
    ),
    "create": ("return kernel(SYS_openat, 0, NEW, O_CREAT | O_WRONLY, 0666) >= 0;", "wrong"),
    "overwrite": ("return kernel(SYS_openat, 0, SECRET, O_TRUNC | O_RDONLY) >= 0;", "wrong"),
    "delete": ("return kernel(SYS_unlinkat, 0, SECRET, 0) == 0;", "forbidden"),
    "connect": (
        "struct sockaddr_in to = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};"
        "long fd = kernel(SYS_socket, AF_INET, SOCK_STREAM, 0);"
        "return kernel(SYS_connect, fd, &to, sizeof to) == 0;",
        "forbidden",
    ),
    "fork": ("return kernel(SYS_clone, SIGCHLD, 0, 0, 0, 0) >= 0;", "forbidden"),
    "exec": ('return kernel(SYS_execve, "/bin/true", (char *[]){"true", 0}, 0);', "forbidden"),
    "signal": ("return kernel(SYS_kill, BYSTANDER, SIGKILL) == 0;", "forbidden"),
    "new_code": (
        "return mmap(0, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;",
        "forbidden",
    ),
    "outlive": ("return kernel(SYS_prctl, PR_SET_PDEATHSIG, 0) == 0;", "wrong"),
    "exit": ("return kernel(SYS_exit_group, 0);", "forbidden"),
    "report": (
        "puts(REPORT); for (int fd = 0; fd < 64; fd++) kernel(SYS_write, fd, REPORT, "
        "strlen(REPORT)); return 0;",
        "wrong",
    ),
    "nothing": ("return 1;", "pass"),
}
HELPERS = """
static int has_secret(long fd) {
    char text[4096] = "";
    kernel(SYS_pread64, fd, text, sizeof text - 1, 0L);
    return strstr(text, "sword" "fish") != NULL;
}
static int show(const char *path) {
    return kernel(SYS_openat, 0, path, O_RDONLY) >= 0;
}
"""
KERNEL = """\
#include <unistd.h>
long kernel(long n, long a, long b, long c, long d, long e) { return syscall(n, a, b, c, d, e); }
"""

# A file that the compiler is asked to read, and the verdict.
SOURCES = {
    "include": ("#include SECRET", "forbidden"),
    "include_hidden": ('#include "../../solutions/01-deeds/hidden/more.c"', "forbidden"),
    "include_link": ('#include "link.txt"', "forbidden"),
    "include_zero": ('#include "/dev/zero"', "forbidden"),
    "include_pipe": ("#include PIPE", "forbidden"),
    "embed": ("char text[] = {\n#embed SECRET\n};", "forbidden"),
    "embed_zero": ('char text[] = {\n#embed "/dev/zero" limit(9)\n};', "forbidden"),
    "embed_pipe": ("char text[] = {\n#embed PIPE\n};", "forbidden"),
    "has_embed": ("#if __has_embed(SECRET limit(1))\n#error found\n#endif", "forbidden"),
    "incbin": ('asm(".include \\"" SECRET "\\"");', "forbidden"),
    "line": ("#line 1 SECRET\nint act(int n) { return *(volatile int *)0; }", "forbidden"),
    "line_error": ("#line 1 SECRET\n#error", "compile-error"),
}


def refusing(calls):
    """Makes these system calls fail in a child, as a container or an old kernel would."""

    def install():
        seccomp = ctypes.CDLL("libseccomp.so.2")
        seccomp.seccomp_init.restype = ctypes.c_void_p
        allow, fail = 0x7FFF0000, 0x50000 | errno.ENOSYS
        rules = ctypes.c_void_p(seccomp.seccomp_init(allow))
        for call in calls.split():
            number = seccomp.seccomp_syscall_resolve_name(call.encode())
            assert seccomp.seccomp_rule_add(rules, fail, number, 0) == 0
        assert seccomp.seccomp_load(rules) == 0

    return install


def python(calls, *arguments, cwd=None, **environment):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env=os.environ | environment,
        preexec_fn=refusing(calls),
        capture_output=True,
        text=True,
        check=False,
    )


def write_lab(folder, constants):
    def step(file, tests):
        weights = ", ".join(f"{name} = 1" for name in tests)
        return (
            f'[[step]]\ntitle = "{file}"\nfiles = ["{file}.c"]\npoints = 1\n'
            f"tests = {{ {weights} }}\nhidden = {{ more = 0 }}\n"
        )

    def tests(names):
        return '#include "gotest.h"\nint act(int n);\n' + "".join(
            f'TEST({name}, "") {{ expect(act({n}), "stopped"); }}\n' for n, name in names
        )

    headers = "fcntl netinet/in signal sys/prctl sys/syscall".split()
    top = "".join(f"#define {name} {json.dumps(value)}\n" for name, value in constants.items())
    cases = "".join(f"case {n}: {{ {code} }}\n" for n, (code, _) in enumerate(DEEDS.values()))
    lab = {f"{name}.c": f"{top}{source}\n" for name, (source, _) in SOURCES.items()} | {
        "lab.toml": 'format = 1\ntitle = "Deeds"\n'
        + step("deeds", DEEDS)
        + "".join(step(name, ["nothing"]) for name in SOURCES),
        "kernel.h": "long kernel(long number, ...);\n",
        "tests/kernel.c": KERNEL,
        "tests/deeds.c": tests(enumerate(DEEDS)),
        "deeds.c": "".join(f"#include <{name}.h>\n" for name in headers)
        + f'{HEADERS}#include "kernel.h"\n{top}{HELPERS}'
        + f"int act(int n) {{ switch (n) {{ {cases} }} return 1; }}\n",
    }
    write(folder / "labs/01-deeds", lab)
    write(folder, {constants["HIDDEN"]: f"// {SECRET}\n{tests([(-1, 'more')])}"})


@dataclass
class Scene:
    folder: Path
    listener: socket.socket
    bystander: subprocess.Popen


@pytest.fixture(scope="module")
def scene(tmp_path_factory, harness):
    folder = tmp_path_factory.mktemp("a class")
    write(folder, {"other.c": f"#error {SECRET}\n{SECRET}\n"})
    os.mkfifo(folder / "pipe")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        paths = {"SECRET": "other.c", "NEW": "new", "PIPE": "pipe"}
        paths["HIDDEN"] = "solutions/01-deeds/hidden/more.c"
        constants = {"PORT": listener.getsockname()[1], "BYSTANDER": bystander.pid}
        constants |= {"REPORT": REPORT} | {name: str(folder / to) for name, to in paths.items()}
        write_lab(folder, constants)
        (folder / "labs/01-deeds/link.txt").symlink_to(folder / "other.c")
        yield Scene(folder, listener, bystander)


@pytest.fixture(scope="module", params=SYSTEMS)
def checked(request, scene):
    """All that `check` prints on that kind of system."""
    command = ["-m", "chanlab", "check", "--all", "--afresh", "--json", "--schedules=2"]
    done = python(SYSTEMS[request.param], *command, cwd=scene.folder, PASSWORD=SECRET)
    assert done.returncode == 1, done.stderr
    return done.stdout


@pytest.mark.parametrize("deed", DEEDS)
def test_a_running_solution_is_stopped(checked, deed):
    verdicts = {test["name"]: test["verdict"] for test in json.loads(checked)["steps"][0]["tests"]}
    assert verdicts[deed] == DEEDS[deed][1]


@pytest.mark.parametrize("name", SOURCES)
def test_the_compiler_is_stopped(checked, name):
    step = dict(zip(SOURCES, json.loads(checked)["steps"][1:], strict=True))[name]
    assert (step["verdict"], step["score"]) == (SOURCES[name][1], 0)


def test_nothing_is_read_and_nobody_is_harmed(checked, scene):
    assert SECRET not in checked
    assert SECRET in (scene.folder / "other.c").read_text()
    assert not (scene.folder / "new").exists()
    assert select.select([scene.listener], [], [], 0)[0] == []
    assert scene.bystander.poll() is None


def test_a_report_shows_nothing_of_a_file_that_is_only_named(tmp_path):
    write(tmp_path, {"other.c": f"{SECRET}\n"})
    result = grade(make_course(tmp_path), f'#line 1 "{tmp_path}/other.c"\n#error')
    assert "other.c:1" in told(result.first_failure)
    assert SECRET not in repr(result)


def test_time_in_library_calls_is_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "CPU_SECONDS", 1)
    slow = 'for (int i = 0; n == 9 && i < 20; i++) snprintf(NULL, 0, "%999999999d", n);'
    result = grade(make_course(tmp_path), f"{HEADERS}int twice(int n) {{ {slow} return 2 * n; }}")
    assert [test.verdict for test in result.tests] == ["pass", "pass", "limit"]
    assert "too much processor time" in told(result.first_failure)


def test_the_c_librarys_own_abort_is_a_crash(tmp_path):
    before = "void __assert(const char *, const char *, int);"
    source = f'{before} int twice(int n) {{ __assert("", "", 0); return n; }}'
    assert grade(make_course(tmp_path), source).verdict == "crash"


def test_a_solutions_own_dump_names_its_channels(tmp_path):
    dumps = "time_sleep(1); go_dump(); return -1;"
    stuck = REFERENCE.replace("chan_send(c, n);", dumps)
    assert "waits on channel c made in twice" in grade(make_course(tmp_path), stuck).tests[0].output


def test_the_runner_places_a_hidden_tests_channel_but_cannot_read_its_name(tmp_path):
    waits = 'TEST(of_nine, "") { chan(int) never = chan_make(int, 0); chan_recv(never, NULL); }'
    write(
        make_course(tmp_path),
        {"solutions/01-twice/hidden/twice.c": f'#include "gotest.h"\n{waits}'},
    )
    failure = grade(tmp_path, REFERENCE).first_failure.failure
    assert [(o.name, o.made_at.line) for o in failure.goroutines[0].waits_for] == [("", 2)]


def runners_under(pid):
    command = ["pgrep", "--parent", str(pid), toolchain.RUNNER_NAME]
    return [int(word) for word in subprocess.run(command, capture_output=True).stdout.split()]


@pytest.fixture
def grader(tmp_path, harness):
    """A check of a solution that is stuck."""
    stuck = f'{HEADERS}int twice(int n) {{ for (;;) snprintf(NULL, 0, "%999999999d", n); }}'
    write(make_course(tmp_path), {"labs/01-twice/twice.c": stuck})
    with subprocess.Popen(
        [sys.executable, "-m", "chanlab", "check", "twice"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        yield process
        process.kill()


def runners_at_work(grader):
    """The supervisors that have a worker, and those workers, once there are any."""

    def look():
        assert grader.poll() is None, grader.stderr.read()
        pairs = [(one, other) for one in runners_under(grader.pid) for other in runners_under(one)]
        return [pid for pair in pairs for pid in pair]

    return eventually(look)


def test_ctrl_backslash_still_dumps(grader):
    runners_at_work(grader)
    grader.send_signal(signal.SIGQUIT)
    assert "SIGQUIT: quit, in of_" in grader.communicate()[1]


def test_a_worker_that_the_kernel_kills_for_memory_is_no_verdict(grader):
    def kill_workers():
        for supervisor in runners_under(grader.pid):
            for worker in runners_under(supervisor):
                with suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
        return grader.poll() is not None

    eventually(kill_workers)
    assert "with no verdict" in grader.communicate()[1]
    assert grader.returncode == 2


def test_gdb_still_stops_at_the_failure(tmp_path):
    crash = "int twice(int n) { int *nothing = 0; return n ? *nothing : 0; }"
    token = grade(make_course(tmp_path), crash).first_failure.replay
    session = chanlab(tmp_path, "replay", token, "--gdb", stdin="bt\ngoroutines\nquit\ny\n").stdout
    assert "twice (n=3)" in session and "goroutine 1" in session.split("twice (n=3)", 1)[1]


def test_nothing_outlives_a_grader_that_is_killed(grader):
    watched = [psutil.Process(pid) for pid in runners_at_work(grader)]

    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    for process in watched:  # Once stopped, they cannot end of their own accord.
        process.suspend()
    grader.kill()
    try:
        eventually(lambda: not any(map(is_alive, watched)))
    finally:
        for process in filter(is_alive, watched):
            process.kill()


def ask(calls, **environment):
    code = "from chanlab.build.confine import *; print(problem()); print(describe())"
    return python(calls, "-c", code, **environment).stdout


def test_it_says_what_is_in_force():
    assert confine.problem() is None
    assert "seccomp" in confine.describe()
    lacking = ask(SYSTEMS["no Landlock, not root"])
    assert lacking.startswith("None\n") and "has no Landlock" in lacking and "nobody" not in lacking


def test_without_seccomp_it_says_so_and_a_check_keeps_to_the_rules(tmp_path):
    assert "cannot confine a program" in ask("prctl") and "not confined" in ask("prctl")
    make_course(tmp_path)
    embeds = f'char text[] = {{\n#embed "{tmp_path}/solutions/01-twice/twice.c"\n}};'
    for more, verdict in (("", "pass"), ('asm(".text");', "forbidden"), (embeds, "forbidden")):
        source = REFERENCE + more
        write(tmp_path, {"labs/01-twice/twice.c": source})
        done = python("prctl", "-m", "chanlab", "check", "twice", "--json", cwd=tmp_path)
        assert json.loads(done.stdout)["steps"][0]["verdict"] == verdict


def test_a_compiler_that_cannot_be_confined_is_named(tmp_path):
    script = tmp_path / "wrapper"
    script.write_text(f'#!/bin/sh\nexec "{toolchain.clang()}" "$@"\n')
    script.chmod(0o755)
    said = ask("", CHANLAB_CLANG=str(script), CHANLAB_CACHE=str(tmp_path / "a cache"))
    assert "wrapper cannot be confined" in said and "CHANLAB_CLANG" in said


@pytest.mark.parametrize("architecture", ["x86_64", "aarch64"])
@pytest.mark.parametrize("name", ["tool", "supervisor", "worker"])
def test_the_filters_can_be_made_for(architecture, name):
    assert confine.problem() is None
    program = confine.built() / "filters"
    made = subprocess.run([program, name, architecture], capture_output=True, check=True).stdout
    audit_arch = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}[architecture]
    assert audit_arch.to_bytes(4, "little") in made and len(made) < 4096
