"""Seconds on the clock for each command, on a small input and a large one, with the harness built.

Each runs once, in a new course. `watch`, and `check` after an edit, are in loop.py, and `grade` is
in classroom.py.
"""

import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import measure

from chanlab.course.course import Course

HERE = Path(__file__).resolve().parent
SIZES = ("-DTHREADS=2 -DROUNDS=2", "-DTHREADS=200 -DROUNDS=20")


def row(what: str, *commands: str, status: int = 0) -> list[str]:
    """Returns what each printed."""
    costs = [measure([sys.executable, "-m", *shlex.split(one)], status) for one in commands]
    small, large, *_ = [*(f"{cost.wall:.2f}" for cost in costs), ""]
    print(f"| {what} | {small} | {large} |", flush=True)
    return [cost.output for cost in costs]


def sizes(what: str, command: str, *inputs: str, status: int = 0) -> list[str]:
    return row(what, *(command.format(one) for one in inputs), status=status)


def learning() -> None:
    afresh = "chanlab check {} --from solutions --afresh"
    sizes("`check`: one step; all, with tests compiled anew", afresh, "1/1", "--all")
    sizes("pytest: one lab; all", "pytest -q {} --chanlab-from=solutions", "labs/02-races", "labs")
    row("`solution`", "chanlab solution 1/1")
    row("`reset`", "chanlab reset 1/1")
    row("`doctor`", "chanlab doctor")


def programs() -> None:
    sizes("`explore`, right: 2 threads; 200", "chanlab explore crowd.c {}", *SIZES)
    said = sizes("`explore`, wrong", "chanlab explore crowd.c -DLOSE {}", *SIZES, status=1)
    tokens = [re.findall(r"chanlab replay (\S+)$", one, re.MULTILINE)[0] for one in said]
    sizes("`replay` of those", "chanlab replay {}", *tokens, status=1)
    sizes("`replay --html`", "chanlab replay {} --html bug.html", *tokens, status=1)
    sizes("`run`, to build: one file; lab 15", "chanlab run {} -o program", "crowd.c", "diagnose")
    for depth in ("2", "13"):
        measure([sys.executable, "-m", "chanlab", "run", "profiled.c", "--", depth])
        Path("heap.pb.gz").rename(f"{depth}.pb.gz")
    sizes("`profile --html`: 4 stacks; 8,192", "chanlab profile {}.pb.gz --html f.html", "2", "13")


def teaching() -> None:
    labs = [lab.name for lab in Course(Path.cwd()).labs]
    for name, steps in (("one", ["1/1"]), ("all", labs)):
        Path(f"{name}.toml").write_text(f'title = "t"\nsteps = {steps}\n')
    sizes("`assign`: one step; all", "chanlab assign {0}.toml --out ../{0}", "one", "all")
    export = "chanlab export gradescope --assignment {0}.toml --out {0}.zip"
    sizes("`export`", export, "one", "all")
    sizes("`verify`: one step; lab 14", "chanlab verify {}", "1/1", "gmp")
    row("`new`", "chanlab new mine")
    os.chdir("../one")
    row("`submit`, of one step", "chanlab submit")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        os.chdir(scratch)
        print("\n| command | small | large |\n|---|--:|--:|")
        row("`init`", "chanlab init course")
        os.chdir("course")
        for name in ("crowd.c", "profiled.c"):
            shutil.copy(HERE / name, name)
        learning()
        programs()
        teaching()


if __name__ == "__main__":
    main()
