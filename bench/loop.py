"""A learner's waits, in seconds on the clock, beside an edit and `go test -race`.

Every edit changes the compiled code, so no cache has the answer. Each figure is a median of rounds
in which the contenders take turns. It means something only on a quiet machine.
"""

import os
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chanlab.authoring import verify
from chanlab.build.references import Files, reference
from chanlab.course.course import Course
from chanlab.course.lab import Step
from chanlab.learner import scaffold

HERE = Path(__file__).resolve().parent
CHANLAB = Path(sys.executable).with_name("chanlab")
EXERCISE = "pubsub/3"
MISTAKE = "3-and-for-or"
ROUNDS = 9


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def run(folder: Path, *command: str | Path, **settings: str) -> None:
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True, capture_output=True)


def save(step: Step, solution: Files) -> None:
    for name, text in solution.items():
        edit = f"\nint edit_{secrets.token_hex(8)};\n"
        (step.lab.folder / name).write_bytes(text + edit.encode())


def check(step: Step) -> None:
    save(step, reference(step))
    run(step.lab.folder, CHANLAB, "check", step.id)


@contextmanager
def watching(step: Step) -> Iterator[Callable[[Files, str], None]]:
    """Gives a function that saves a solution and returns when `watch` has printed its verdict."""
    command = [str(CHANLAB), "watch", step.id]
    with subprocess.Popen(command, cwd=step.lab.folder, stdout=subprocess.PIPE, text=True) as watch:

        def verdict() -> str:
            assert watch.stdout
            return next(
                words[0] for words in map(str.split, watch.stdout) if words[1:2] == [step.id]
            )

        def save_and_wait(solution: Files, expected: str) -> None:
            save(step, solution)
            if (given := verdict()) != expected:
                sys.exit(f"{step.id} got {given}, not {expected}")

        try:
            verdict()
            yield save_and_wait
        finally:
            watch.terminate()


def beside_go(course: Course, scratch: Path) -> None:
    go = shutil.copytree(HERE / "exercise", scratch / "exercise")
    source = (go / "queue.go").read_text()

    def go_test(**settings: str) -> None:
        edit = f"\nvar Edit int\n\nfunc init() {{ Edit = {secrets.randbits(60)} }}\n"
        (go / "queue.go").write_text(source + edit)
        run(go, "go", "test", "-race", **settings)

    (step,) = course.select([EXERCISE])
    (mistake,) = (one for one in verify.read_mistakes(step.lab) if one.patch.stem == MISTAKE)
    right, wrong = reference(step), verify.patched(step, mistake)
    quick_go = "`go test -race`, with its second of sleep at exit switched off"
    times: dict[str, list[float]] = {}

    def measure(name: str, action: Callable[[], object]) -> None:
        times.setdefault(name, []).append(seconds(action))

    for _ in range(ROUNDS):
        measure("`go test -race`", go_test)
        measure(quick_go, lambda: go_test(GORACE="atexit_sleep_ms=0"))
        measure("`check`", lambda: check(step))
        with watching(step) as save_and_wait:
            measure("`watch`, a mistake", lambda: save_and_wait(wrong, mistake.verdict))
            measure("`watch`, a right solution", lambda: save_and_wait(right, "pass"))

    medians = {name: statistics.median(figures) for name, figures in times.items()}
    print(f"| from an edit of {EXERCISE} to its verdict | seconds | of Go's | without the sleep |")
    print("|---|--:|--:|--:|")
    for name, taken in medians.items():
        shares = (f"{taken / medians[peer]:.0%}" for peer in ("`go test -race`", quick_go))
        print(f"| {name} | {taken:.2f} | {' | '.join(shares)} |", flush=True)


def whole_course(course: Course) -> None:
    def row(what: str, taken: float) -> None:
        print(f"| {what} | {taken:.2f} |", flush=True)

    def command(*arguments: str) -> float:
        return seconds(lambda: run(course.root, CHANLAB, *arguments))

    print("\n| wait | seconds |\n|---|--:|")
    everything = ("check", "--all", "--from", "solutions")
    row(f"all {len(course.steps)} references, their tests not yet compiled", command(*everything))
    row("the same again", command(*everything))
    each = sorted((seconds(lambda: check(step)), step.id) for step in course.steps)  # noqa: B023
    row("`check` after an edit, the median step", statistics.median(taken for taken, _ in each))
    row(f"the slowest, {each[-1][1]}", each[-1][0])
    for arguments in (("list",), ("hint", EXERCISE)):
        row(f"`{arguments[0]}`", statistics.median(command(*arguments) for _ in range(ROUNDS)))


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        course = Course(Path(scratch, "course"))
        scaffold.write_course(course.root)
        beside_go(course, Path(scratch))
        whole_course(course)


if __name__ == "__main__":
    main()
