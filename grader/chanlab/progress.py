"""Which step a learner is on: the first that has not passed as its files are now."""

from pathlib import Path

from chanlab import build, cache, toolchain
from chanlab.lab import Step


def marker(step: Step, folder: Path) -> Path | None:
    """A file that exists if the step has passed with the present source. Take it before the check
    and touch it after, so that an edit in between is not counted as solved."""
    try:
        solution = build.read_solution(step, folder)
    except build.Rejected:
        return None
    parts = [toolchain.identity(), step.id, build.step_fingerprint(step, solution)]
    return cache.folder("passed") / cache.digest(parts)
