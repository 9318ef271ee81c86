"""No fault of disk, memory, limits or cache becomes a verdict, and none is stored."""

import errno
import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import classes
import pytest
from kit import chanlab, write

from chanlab.build import confine, toolchain, toolchain_checksums
from chanlab.classroom.grading import jobs
from chanlab.course.course import Course
from chanlab.search import step_grader, token_origins
from chanlab.search.search import Budget
from chanlab.system import cache, processes
from chanlab.system.errors import ChanlabError

RIGHT = "#include <stdlib.h>\nint twice(int n) { return abs(n) * 2; }\n"
COURSE = {
    "labs/01-twice/lab.toml": 'format = 1\ntitle = "T"\n'
    '[[step]]\ntitle = "T"\nfiles = ["twice.c"]\npoints = 1\ntests = { of_three = 1 }\n',
    "labs/01-twice/twice.c": RIGHT,
    "labs/01-twice/.skeleton/twice.c": "\n",
    "labs/01-twice/tests/twice.c": '#include "gotest.h"\nint twice(int n);\n'
    'TEST(of_three, "") { expect_eq(twice(3), 6, "the result"); }\n',
    "class/ada/twice.c": RIGHT,
}


@pytest.fixture
def course(tmp_path, harness, monkeypatch):
    """With a cache of its own, which holds only a copy of the built harness."""
    built = [confine.built(), *(toolchain.runner(s).path.parent for s in toolchain.CHECKED_BUILDS)]
    for folder in built:
        shutil.copytree(folder, tmp_path / "cache" / folder.parent.name / folder.name)
    assert confine.problem() is None
    monkeypatch.setenv("CHANLAB_CACHE", str(tmp_path / "cache"))
    write(tmp_path, COURSE)
    return tmp_path


def check(course):
    return step_grader.check_step(Course(course).steps[0], None, Budget()).verdict


def grade(course):
    job = jobs.Job(jobs.StepSpec.of(Course(course).steps[0], 0), {"twice.c": RIGHT.encode()})
    return jobs.run(job).tests[0].verdict


def forget(*kinds):
    for kind in kinds or ("objects", "results", "includes", "courses"):
        shutil.rmtree(cache.root() / kind, ignore_errors=True)


class Fault:
    """Strikes at the given one of the chances that it is offered."""

    def __init__(self, at):
        self.left = at

    def strikes(self):
        self.left -= 1
        return self.left == -1

    @property
    def has_struck(self):
        return self.left < 0


def inject_everywhere(course, action, injections):
    """Returns the number of places. Each gets every injection in turn, and then a run with none."""
    place = 0
    while True:
        for injection in injections:
            forget()
            with injection(fault := Fault(place)), suppress(ChanlabError, OSError):
                assert action(course) == "pass", (place, injection)
            if not fault.has_struck:
                return place
        assert action(course) == "pass", place
        place += 1


def failing_spawn(script):
    """Runs `script` in the place of a command. With None, the command cannot start."""

    @contextmanager
    def injection(fault):
        real = subprocess.Popen

        def start(command, **settings):
            if not fault.strikes():
                return real(command, **settings)
            if script is None:
                raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
            is_runner = str(command[0]).endswith(toolchain.RUNNER_NAME)
            greeting = "ready" if is_runner else "confined"
            return real(["sh", "-c", f"echo {greeting}; {script}"], **settings | {"env": {}})

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(subprocess, "Popen", start)
            yield

    return injection


DISK_FULL = "echo 'error: IO failure on output stream: No space left on device' >&2; exit 1"


def test_a_failure_at_each_spawn(course, monkeypatch):
    monkeypatch.setattr(processes, "each", lambda function, items, *_: map(function, items))
    scripts = (None, "kill -KILL $$", DISK_FULL, "ulimit -c 0; kill -SEGV $$")
    places = inject_everywhere(course, check, [failing_spawn(script) for script in scripts])
    assert places == 12  # For each sanitizer: clang and nm twice, ld, and the runner.


_write_faults = []


def _fail_a_write(event, arguments):
    """Python announces each of these before it happens. An exception here makes it fail."""
    is_write = event in ("os.mkdir", "os.rename") or (event == "open" and arguments[2] & os.O_CREAT)
    if is_write and _write_faults and _write_faults[0].strikes():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@contextmanager
def failing_write(fault):
    _write_faults.append(fault)
    try:
        yield
    finally:
        _write_faults.clear()


def test_a_failure_at_each_write(course, monkeypatch):
    sys.addaudithook(_fail_a_write)
    monkeypatch.setattr(processes, "each", lambda function, items, *_: map(function, items))
    assert inject_everywhere(course, check, [failing_write]) > 20

    def lay_out(course):
        laid_out = jobs._laid_out(spec := jobs.StepSpec.of(Course(course).steps[0], 0))
        is_whole = all((laid_out.root / n).read_bytes() == text for n, text in spec.course.items())
        return "pass" if is_whole else "damaged"

    assert inject_everywhere(course, lay_out, [failing_write]) > 20


def test_a_harness_that_could_not_be_built_leaves_nothing(course):
    forget("runners", "confine")
    for build in (lambda: toolchain.runner("tsan"), confine.built):
        for script in (None, "kill -KILL $$", DISK_FULL):
            with failing_spawn(script)(Fault(0)), pytest.raises(ChanlabError, match="machine's"):
                build()
    assert [path for path in cache.root().glob("*/*") if path.is_dir()] == []


def test_a_compiler_that_always_crashes_is_no_verdict(course, monkeypatch):
    assert check(course) == "pass"
    forget("results")
    monkeypatch.setattr(Fault, "strikes", lambda _: True)
    with (
        failing_spawn("ulimit -c 0; kill -SEGV $$")(Fault(0)),
        pytest.raises(ChanlabError) as error,
    ):
        check(course)
    assert "fails even on input that is good" in str(error.value)


def test_a_report_that_is_cut_short_is_no_pass(course, monkeypatch):
    real = processes.run

    def run(command, *rest):
        done = real(command, *rest)
        done.stdout = done.stdout[:-9] if done.stdout.startswith("ready") else done.stdout
        return done

    monkeypatch.setattr(processes, "run", run)
    with pytest.raises(ChanlabError, match="cut short"):
        check(course)


def under(setting, course, *arguments, prefix=()):
    command = [*prefix, "bash", "-c", f'{setting} && exec "$@"', "-", sys.executable, "-m"]
    return subprocess.run([*command, *arguments], cwd=course, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("-f 4", "`ulimit -f`"),
        ("-v 8000000", "ulimit -v"),
        ("-v 400000", "memory|ulimit -v"),
        ("-d 60000", "memory|ulimit -d"),
        ("-n 20", "`ulimit -n`"),
    ],
)
def test_a_low_limit_is_an_error_that_names_it(course, limit, words):
    assert check(course) == "pass"
    forget("results")
    done = under(f"ulimit {limit}", course, "chanlab", "check", "twice")
    assert done.returncode == 2, done.stdout
    assert any(word in done.stderr for word in words.split("|")), done.stderr
    assert check(course) == "pass"


def test_the_machines_limit_on_cpu_time_is_not_a_livelock(course):
    slow = '#include <stdio.h>\nint twice(int n) { for (;;) snprintf(0, 0, "%999999999d", n); }'
    write(course, {"labs/01-twice/twice.c": slow})
    done = under("ulimit -S -t 2", course, "chanlab", "check", "twice")
    assert (done.returncode, "`ulimit -t`" in done.stderr) == (2, True), done.stdout


def test_a_thread_that_cannot_start_is_an_error(course, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("threading.Thread.start", refuse)
    with pytest.raises(ChanlabError, match="Cannot start a thread"):
        check(course)


def test_pytest_and_grade_give_no_score_under_a_low_limit(course):
    assert (check(course), grade(course)) == ("pass", "pass")
    done = under("ulimit -f 4", course, "pytest", "-p", "no:cacheprovider", "labs")
    assert (done.returncode, "`ulimit -f`" in done.stdout + done.stderr) == (2, True)
    done = under(
        "ulimit -f 4", course, "chanlab", "grade", "class", "--lab", "twice", "--out", "out"
    )
    assert (done.returncode, list(course.glob("out/results/*"))) == (2, [])
    assert classes.grade(course).returncode == 0
    assert classes.scores(course / "out") == {"ada": "1"}


def with_mounts(setting, course):
    private = ("unshare", "--map-root-user", "--mount")
    if under("mount -t tmpfs none labs", course, "this", prefix=private).returncode != 0:
        pytest.skip("This machine lets nobody mount a file system of their own.")
    return under(setting, course, "chanlab", "check", "twice", prefix=private)


def test_a_temporary_folder_with_16_kb_free(course):
    done = with_mounts(
        "mkdir t && mount -t tmpfs -o size=16k none t && export TMPDIR=$PWD/t", course
    )
    assert done.returncode == 2, done.stdout
    assert "No space left" in done.stderr and "Make room there" in done.stderr
    assert check(course) == "pass"


def test_a_read_only_cache_that_holds_the_harness_is_enough(course):
    done = with_mounts("mount --bind cache cache && mount -o remount,bind,ro cache", course)
    assert done.returncode == 0, done.stderr


DAMAGE = {
    "truncated": lambda path, content: path.write_bytes(content[: len(content) // 2]),
    "emptied": lambda path, content: path.write_bytes(b""),
    "altered": lambda path, content: path.write_bytes(content[:-1] + bytes([content[-1] ^ 1])),
    "missing": lambda path, content: path.unlink(),
}


def cached_files():
    return sorted(p for p in cache.root().rglob("*") if p.is_file() and p.stat().st_size)


@pytest.fixture
def full_cache(course, monkeypatch):
    """It has an entry of each kind. To save time, the harness is "built" by copying it."""
    toolchain.compiler.__wrapped__()
    assert (check(course), grade(course)) == ("pass", "pass")
    token_origins.remember("0" * 24, {"folder": "labs"})
    whole = shutil.copytree(cache.root(), course / "whole")

    def copy(into):
        name = into.with_suffix(".built").relative_to(cache.root())
        shutil.copytree(whole / name, into, dirs_exist_ok=True)

    monkeypatch.setattr(toolchain, "_build_runner", lambda _, into: copy(into))
    monkeypatch.setattr(confine, "_build", copy)
    return whole


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_mends_itself(course, full_cache, damage):
    for path in cached_files():
        if path.name != ".checksum":
            DAMAGE[damage](path, path.read_bytes())
    assert toolchain.compiler.__wrapped__() == toolchain.compiler()
    assert (check(course), grade(course)) == ("pass", "pass")
    assert token_origins.recall("0" * token_origins.FINGERPRINT_DIGITS) == []
    assert cache.remove_damaged() == []


def test_damage_to_any_one_file_is_seen(course, full_cache):
    for path, damage in zip(cached_files(), itertools.cycle(DAMAGE)):
        kind, entry = path.relative_to(cache.root()).parts[:2]
        is_whole_entry = not entry.endswith(".built")  # If that is missing, nothing is damaged.
        DAMAGE["emptied" if is_whole_entry and damage == "missing" else damage](
            path, path.read_bytes()
        )
        removed = cache.remove_damaged() + token_origins.remove_damaged()
        assert [path.is_relative_to(one) for one in removed] == [True], path
        shutil.copytree(full_cache / kind, cache.root() / kind, dirs_exist_ok=True)


def test_doctor_says_that_it_mended_the_cache(course):
    assert check(course) == "pass"
    next(cache.root().glob("objects/*.value")).write_bytes(b"")
    done = chanlab(course, "doctor")
    assert done.returncode == 0, done.stdout
    assert "was damaged, and is mended. 1 item in objects" in " ".join(done.stdout.split())


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_toolchain_is_noticed(tmp_path, monkeypatch, damage):
    header, text = tmp_path / "include/math.h", b"double sqrt(double);\n"
    entry = {"_path": "include/math.h", "path_type": "hardlink"}
    record = {"paths_data": {"paths": [entry | {"sha256": hashlib.sha256(text).hexdigest()}]}}
    write(tmp_path, {header: text, "conda-meta/libc.json": json.dumps(record), "installed": ""})
    os.utime(tmp_path / "installed", (0, 0))
    monkeypatch.delenv("CHANLAB_CLANG", raising=False)
    monkeypatch.setattr(toolchain, "prefix", lambda: tmp_path)
    monkeypatch.setattr(toolchain, "is_system_file", lambda _: True)
    toolchain_checksums.check()
    DAMAGE[damage](header, text)
    with pytest.raises(ChanlabError, match=r"damaged: .*math\.h"):
        toolchain_checksums.check()
    failure = ([], "'math.h' file not found") if damage == "missing" else ([header], "")
    with pytest.raises(ChanlabError, match="damaged"):
        toolchain_checksums.check_after_failure(*failure)
