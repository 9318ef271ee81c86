"""How fast a class is graded, with every cache cold. Run by `make bench`.

The whole class is graded once, on two cores. Its first tenth is the sample on which two cores, one
core and two shell loops are compared.
"""

import argparse
import csv
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import cohort
from measuring import Usage, measure

from chanlab.build import compiler, lab_files, toolchain
from chanlab.build.program import Program
from chanlab.build.sources import Sources
from chanlab.build.toolchain import Sanitizer
from chanlab.course.course import Course
from chanlab.course.lab import Lab, Step
from chanlab.search import runner, step_grader
from chanlab.search.search import Budget, Subject
from chanlab.system.kit import HARNESS, KIT

Kinds = dict[str, dict[Step, str]]  # what cohort.write made, by student

# The command itself, which also notes its own peak memory.
_CHANLAB = """
import atexit, pathlib, re, sys
from chanlab.cli.main import main
note, status = pathlib.Path(sys.argv.pop(1)), pathlib.Path("/proc/self/status")
atexit.register(lambda: note.write_text(re.findall(r"VmHWM:\\s*(\\d+)", status.read_text())[0]))
main()
"""


def timed(command: list[str | Path], cores: list[int], cache: Path) -> Usage:
    pinned: list[str | Path] = ["taskset", "-c", ",".join(map(str, cores)), *command]
    return measure(pinned, CHANLAB_CACHE=str(cache))


def grade(lab: Lab, submissions: Path, cores: list[int], work: Path) -> tuple[Usage, float]:
    """Also returns the peak MB of the process that holds the class."""
    work.mkdir()
    arguments: list[str | Path] = ["grade", submissions, "--lab", lab.name, "--out", work / "out"]
    cost = timed([sys.executable, "-c", _CHANLAB, work / "peak", *arguments], cores, work / "cache")
    return cost, int((work / "peak").read_text()) / 1024


def loop_body(step: Step, sanitizer: Sanitizer) -> str:
    """Builds and runs one step of $student's, with the flags and the schedules of `grade`."""
    lab = step.lab
    link = [*toolchain.flags("PROGRAM_LINK"), f"--script={HARNESS / 'program.ld'}"]
    link += [f"--wrap={name}" for name in sorted(toolchain.runner(sanitizer).wrapped)]
    fixed = dict.fromkeys(map(str, [*(test.source for test in step.tests), *lab.support]))
    build = [
        *compiler.command(sanitizer),
        *lab_files.options(lab, lab.folder, for_tests=False),
        f"-iquote{lab.folder}/tests",
    ]
    build += ["-shared", "-nostartfiles", *(f"-Wl,{flag}" for flag in link), "-o", "tests.so"]
    own = " ".join(f'"$student/{name}"' for name in step.files)
    program = Program({}, Sources(), "", (), uses_files=False)
    subject = Subject(program, step.short_id, step_grader.SCHEDULES, step_grader.WORK)
    run = [f"{sanitizer}/{toolchain.RUNNER_NAME}", *subject.options_for(sanitizer, Budget())]
    run += [*["--quick"] * (sanitizer == "asan"), "./tests.so", *(t.name for t in step.tests)]
    report = f'"${{student##*/}}-{step.number}.{sanitizer}"'
    return f"{{ {shlex.join([*build, *fixed])} {own} && {shlex.join(run)} >{report}; }} 2>/dev/null"


def loop(
    kinds: Kinds, submissions: Path, cores: list[int], work: Path, sanitizers: Sequence[Sanitizer]
) -> Usage:
    """What one would write by hand. It has no confinement or feedback to pay for."""
    shutil.copytree(HARNESS, work / "harness")
    make = ["make", "-s", "-j2", "-C", "harness", f"CC={toolchain.clang()}"]
    script = [
        f"cd {shlex.quote(str(work))} || exit",
        *(shlex.join([*make, f"SANITIZER={one}", f"OUT=../{one}"]) for one in sanitizers),
        f"for student in {shlex.quote(str(submissions))}/*; do",
        *(loop_body(step, one) for step in kinds[min(kinds)] for one in sanitizers),
        "done; exit 0",
    ]
    (work / "loop.sh").write_text("\n".join(script))
    cost = timed(["sh", work / "loop.sh"], cores, work)
    right = [
        (name, step) for name in kinds for step, kind in kinds[name].items() if kind == "right"
    ]
    for (student, step), sanitizer in product(right, sanitizers):  # running nothing would be quick
        said = (work / f"{student}-{step.number}.{sanitizer}").read_text().replace(" ", "")
        if said.count('"verdict":"pass"') != len(step.tests):
            sys.exit(f"The shell loop did not pass {student}'s {step.id}.")
    return cost


def check_grades(out: Path, kinds: Kinds) -> None:
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    for student, steps in kinds.items():
        for step, kind in steps.items():
            if (float(rows[student][step.id]) == step.points) != (kind == "right"):
                sys.exit(f"{student}'s {step.id} is {kind}, but scored {rows[student][step.id]}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--sample", type=int, help="a tenth of the class by default")
    settings = parser.parse_args()
    size, few = settings.students, settings.sample or max(1, settings.students // 10)
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        sys.exit("This benchmark needs two cores.")
    lab = Course(KIT).select(["pubsub"])[0].lab
    runner.fix_addresses()
    os.chdir(KIT)

    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        work = Path(scratch)
        kinds = cohort.write(lab, work / "class", size)
        sample = cohort.write(lab, work / "sample", few)
        two, two_peak = grade(lab, work / "sample", cores, work / "two")
        one, _ = grade(lab, work / "sample", cores[:1], work / "one")
        tsan = loop(sample, work / "sample", cores, work / "tsan", ["tsan"])
        both = loop(sample, work / "sample", cores, work / "both", toolchain.CHECKED_BUILDS)
        whole, whole_peak = grade(lab, work / "class", cores, work / "whole")
        check_grades(work / "whole/out", kinds)
        if subprocess.run(["diff", "-rq", work / "one/out", work / "two/out"]).returncode != 0:
            sys.exit("One core and two gave different outputs.")

    mix = Counter(kind for steps in kinds.values() for kind in steps.values())
    print(f"\n{size} model-written submissions of {lab.name}, caches cold. Their files:")
    print(", ".join(f"{many} {kind}" for kind, many in mix.most_common()) + "\n")
    print("| run | submissions | seconds | CPU seconds | a minute | largest process, MB |")
    print("|---|---|---|---|---|---|")
    for name, many, cost in (
        ("two cores", size, whole),
        ("two cores", few, two),
        ("one core", few, one),
        ("shell loop, TSan", few, tsan),
        ("shell loop, TSan and ASan", few, both),
    ):
        figures = (cost.wall, cost.cpu, 60 * many / cost.wall, cost.megabytes)
        print(f"| {name} | {many} | {' | '.join(f'{figure:.1f}' for figure in figures)} |")
    print(f"\nTwo cores against one: {one.wall / two.wall:.2f}x (target 1.8x).")
    print(f"Two cores against the shell loop: {tsan.wall / two.wall:.2f}x (target 2x).")
    print(f"Against the loop that also runs ASan, as grade does: {both.wall / two.wall:.2f}x.")
    rates = (size / whole.wall) / (few / tsan.wall)
    print(f"Those are on the sample. The whole class's rate is {rates:.2f}x the TSan loop's.")
    print(
        f"{size / few:g}x the class: {whole.wall / two.wall:.1f}x the time. The grader's own "
        f"peak memory goes from {two_peak:.0f} MB to {whole_peak:.0f} MB."
    )


if __name__ == "__main__":
    main()
