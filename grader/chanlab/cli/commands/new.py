"""chanlab new"""

from pathlib import Path

import click

from chanlab.authoring.new_lab import GO, PTHREADS, new_lab
from chanlab.course.course import Course
from chanlab.course.lab import SKELETONS
from chanlab.report.terminal import show
from chanlab.report.text import Line, short_paths


@click.command()
@click.argument("name")
@click.option("--pthreads", is_flag=True, help="Base it on POSIX threads, not on go.h.")
def new(name: str, pthreads: bool) -> None:
    """Start a lab of your own.

    It is a small lab that works, in labs/NAME and solutions/NAME of the course that you are in, or
    else of this folder. docs/instructors/writing-labs.md describes its parts.

    \b
    Examples:
      chanlab new bank
      chanlab new 20-barrier --pthreads
    """
    course = Course.around(Path.cwd()) or Course(Path.cwd())
    lab = new_lab(course, name, PTHREADS if pthreads else GO)
    (file,) = lab.steps[0].files
    parts = {
        lab.folder: {
            file.replace(".c", ".h"): "the contract",
            f"{SKELETONS}/{file}": f"what students start from; keep {file} the same",
            "tests/": "the public tests",
            "lab.toml": "steps, points, hints and rules",
            "README.md": "the lesson",
        },
        lab.solutions: {
            file: "the reference",
            "hidden/": "tests that a handout leaves out",
            "alternatives/": "other right designs, which must pass",
            "mistakes/": "wrong ones, which must fail",
        },
    }
    show([Line(f"Made the lab `{lab.short_name}`. To make it yours, edit:", "good")])
    for folder, meanings in parts.items():
        show([Line(short_paths(f"{folder}/"), "heading")])
        show(Line(f"  {part:<20} {meaning}") for part, meaning in meanings.items())
    show([Line(f"Now, and after each change: chanlab verify {lab.short_name} --mutate", "heading")])
