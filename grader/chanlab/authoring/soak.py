"""Running the labs' references on the live scheduler again and again: `make soak`.

Each lab's demo checks its own result. All labs run at once, so that their threads are also
interrupted at arbitrary places, and each goes through several numbers of Ps.
"""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import click

from chanlab.build import live
from chanlab.course.course import Course
from chanlab.course.lab import Lab
from chanlab.system import processes
from chanlab.system.errors import ChanlabError

PROCS = (2, 1, 4, 3)
HUNG = 120.0  # seconds; a demo takes about one


@dataclass(frozen=True)
class Soaked:
    runs: int
    problem: str = ""


def run_once(program: Path, procs: int, patience: float = HUNG) -> str:
    """Returns what went wrong, or nothing. A program that hangs is made to dump its goroutines."""
    with subprocess.Popen(
        [program],
        cwd=program.parent,
        env=os.environ | {"GOMAXPROCS": str(procs)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        try:
            output, _ = process.communicate(timeout=patience)
            what = f"exit status {process.returncode}" if process.returncode else ""
        except subprocess.TimeoutExpired:
            what = "a hang"
            process.send_signal(signal.SIGQUIT)
            try:
                output, _ = process.communicate(timeout=HUNG)
            except subprocess.TimeoutExpired:
                process.kill()
                output, _ = process.communicate()
    return what and f"{what} with GOMAXPROCS={procs}:\n{output}"


def soak(lab: Lab, seconds: float, least_runs: int = 1) -> Soaked:
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        program = Path(scratch, lab.short_name)
        files, options = live.demo(lab, lab.solutions.parent)
        live.build(files, program, options)
        end = time.monotonic() + seconds
        runs = 0
        for procs in itertools.cycle(PROCS):
            runs += 1
            if problem := run_once(program, procs):
                return Soaked(runs, problem)
            if runs >= least_runs and time.monotonic() >= end:
                break
        return Soaked(runs)


@click.command()
@click.argument("targets", nargs=-1)
@click.option("--minutes", type=click.FloatRange(0), default=10)
def main(targets: tuple[str, ...], minutes: float) -> None:
    try:
        course = Course.find()
        labs = list(dict.fromkeys(step.lab for step in course.select(targets))) or course.labs
        results = list(processes.each(lambda lab: soak(lab, 60 * minutes), labs, len(labs)))
    except (ChanlabError, live.DoesNotCompile) as error:
        raise click.UsageError(str(error)) from error
    for lab, result in zip(labs, results, strict=True):
        outcome = f"the last ended in {result.problem}" if result.problem else "all right"
        click.echo(f"{lab.name}: {result.runs} runs, {outcome}")
    sys.exit(any(result.problem for result in results))


if __name__ == "__main__":
    main()
