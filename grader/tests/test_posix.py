"""Programs on pthreads, C11 threads, atomics and the C library, as `chanlab explore` runs them."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
import stated
from stated import Stated

from chanlab.build import toolchain
from chanlab.model.result import TestResult
from chanlab.search import explore, search
from chanlab.system.errors import ChanlabError

pytestmark = pytest.mark.usefixtures("harness")

ARGUMENTS = ["-v", "rest", "-n", "5"]
STEPS = explore.STEPS // 10  # loops must end well within the usual limit
CASES = stated.under("posix/*.c")

Explore = Callable[[Stated], TestResult]


def recipe(file: Path, folder: Path, stdin: str | None = None) -> explore.Recipe:
    return explore.Recipe([str(file)], str(folder), [], [], [], stdin, steps=STEPS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("posix")
    (path / "input").write_text("12 apples\nsecond line\nthird\n")
    return path


@pytest.fixture(scope="module")
def explored(folder: Path) -> Iterator[Explore]:
    with ExitStack() as programs:

        @cache
        def built(file: Path) -> search.Subject:
            stdin = str(folder / "input")
            return programs.enter_context(explore.main_subject(recipe(file, folder, stdin)))

        @cache
        def run(case: Stated) -> TestResult:
            subject = built(case.file)
            subject = replace(
                subject,
                schedules=500,
                work=400_000,
                options=(*subject.options, "--quick"),
                argv=("program", case.name, *ARGUMENTS),
            )
            return search.search(subject, ["main"], search.Budget())[0]

        yield run


@cache
def native_build(file: Path, folder: Path) -> Path:
    program = folder / file.stem
    flags = toolchain.flags("LANGUAGE")
    toolchain.tool_output([toolchain.clang(), *flags, file, "-lm", "-o", program])
    return program


@pytest.mark.parametrize("case", CASES, ids=str)
def test_verdict(case: Stated, explored: Explore) -> None:
    result = explored(case)
    case.check(result.verdict, stated.report_of(result))


@pytest.mark.parametrize(
    "case", [case for case in CASES if case.macro == "CASE" and case.verdict == "pass"], ids=str
)
def test_same_as_native(case: Stated, explored: Explore, folder: Path) -> None:
    with (folder / "input").open() as stdin:
        native = subprocess.run(
            [native_build(case.file, folder), case.name, *ARGUMENTS],
            stdin=stdin,
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert (native.returncode, native.stderr) == (0, "")
    assert explored(case).output == native.stdout


def test_a_race_inside_printf_is_put_down_to_its_call(explored: Explore) -> None:
    case = next(case for case in CASES if case.name == "printing_a_result_reads_it")
    functions = [mention.stack[0].function for mention in explored(case).failure.mentions]
    assert functions == ["print_after_unlocking"] * 2


def test_a_thread_may_use_mains_locals_to_the_end(tmp_path: Path) -> None:
    file = stated.TESTS / "posix" / "mains_locals.c"
    result = explore.explore(recipe(file, tmp_path), search.Budget())
    assert result.verdict == "pass", stated.report_of(result)


REFUSED = {
    "fork": "another process",
    "system": "another process",
    "sigaction": "signals",
    "pthread_kill": "signals",
    "pthread_sigmask": "signals",
    "pipe": "outside world",
    "poll": "outside world",
    "getrandom": "different answer",
    "sched_getcpu": "different answer",
    "longjmp": "takes over the stack",
    "syscall": "kernel",
    "pthread_cancel": "not simulated",
    "pthread_getattr_np": "not simulated",
    "pthread_mutexattr_setrobust": "not simulated",
    "sem_open": "not simulated",
    "initstate": "not simulated",
    "on_exit": "not simulated",
}


def refusal(source: str, folder: Path) -> dict[str, str]:
    """Each name that the program is refused for, with the reason."""
    file = folder / "refused.c"
    file.write_text(source)
    with pytest.raises(ChanlabError, match="cannot be explored") as raised:
        explore.explore(recipe(file, folder), search.Budget())
    return dict(line.strip().split(": ", 1) for line in str(raised.value).splitlines()[1:])


def test_what_cannot_be_simulated_is_refused_by_name(tmp_path: Path) -> None:
    names = [*REFUSED, "pthread_attr_init", "pthread_create", "getenv"]
    declarations = "".join(f'void f{i}(void) __asm__("{name}");\n' for i, name in enumerate(names))
    calls = "".join(f"f{i}();" for i in range(len(names)))
    reasons = refusal(f"{declarations}int main(void) {{ {calls} }}", tmp_path)
    assert reasons.keys() == REFUSED.keys()
    for name, words in REFUSED.items():
        assert words in reasons[name]


def test_a_refusal_uses_the_names_in_the_source(tmp_path: Path) -> None:
    source = """
        #include <pthread.h>
        #include <setjmp.h>
        #include <stdatomic.h>
        #include <stdlib.h>
        struct wide { long words[3]; };
        int main(void) {
            static _Atomic struct wide wide;
            static jmp_buf place;
            pthread_cleanup_push(free, NULL);
            pthread_cleanup_pop(1);
            struct wide copy = atomic_load(&wide);
            return setjmp(place) + (int)copy.words[0];
        }
    """
    reasons = refusal(source, tmp_path)
    assert reasons.keys() == {"pthread_cleanup_push", "setjmp", "atomic_load"}
    assert "wider than 8 bytes" in reasons["atomic_load"]


def test_a_programs_own_function_of_a_refused_name_is_its_own(tmp_path: Path) -> None:
    file = tmp_path / "own.c"
    file.write_text("int wait(int turn) { return turn; }\nint main(void) { return wait(0); }\n")
    assert explore.explore(recipe(file, tmp_path), search.Budget()).verdict == "pass"
