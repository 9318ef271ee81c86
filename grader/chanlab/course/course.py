"""Finding the course, and the steps that a target names."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from chanlab.course.lab import Lab, Step
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import IS_CHECKOUT, KIT

HANDOUT_RECORD = "labs/handout.json"


@dataclass(frozen=True)
class Course:
    root: Path

    @staticmethod
    def around(start: Path) -> Course | None:
        """The nearest folder at or above `start` that has labs."""
        courses = map(Course, (start, *start.parents))
        return next((course for course in courses if course.labs), None)

    @staticmethod
    def around_or_shipped(start: Path) -> Course:
        return Course.around(start) or Course(KIT)

    @staticmethod
    def find(start: Path | None = None) -> Course:
        """The nearest folder at or above `start` that has labs, or else chanlab's checkout."""
        if course := Course.around((start or Path.cwd()).resolve()):
            return course
        if IS_CHECKOUT:
            return Course(KIT)
        raise ChanlabError(
            "There is no labs/ folder here or above. Run this inside a course, or make one with "
            "`chanlab init DIR`."
        )

    @property
    def own_folder(self) -> Path:
        """For progress and backups."""
        return self.root / ".chanlab"

    @property
    def is_handout(self) -> bool:
        return (self.root / HANDOUT_RECORD).is_file() and not (self.root / "solutions").is_dir()

    @cached_property
    def labs(self) -> tuple[Lab, ...]:
        folders = sorted(path.parent for path in self.root.glob("labs/*/lab.toml"))
        return tuple(Lab(folder, self.root / "solutions" / folder.name) for folder in folders)

    @property
    def steps(self) -> list[Step]:
        return [step for lab in self.labs for step in lab.steps]

    def select(self, targets: Iterable[str]) -> list[Step]:
        return select(self.labs, targets)


def select(labs: Sequence[Lab], targets: Iterable[str]) -> list[Step]:
    """The steps of targets such as 09-pubsub, pubsub, 9 or pubsub/3, each once."""
    return list(dict.fromkeys(step for target in targets for step in _steps_of(labs, target)))


def _steps_of(labs: Sequence[Lab], target: str) -> tuple[Step, ...]:
    name, _, part = target.strip().strip("/").removeprefix("labs/").partition("/")
    lab = _lab(labs, name)
    if not part:
        return lab.steps
    steps = tuple(
        step for step in lab.steps if part.lstrip("0") == str(step.number) or part in step.files
    )
    if not steps:
        has_all = len(lab.steps) == lab.steps[-1].number > 1
        some = " and ".join(f"step {step.number}" for step in lab.steps)
        which = f"steps 1 to {len(lab.steps)}" if has_all else f"only {some} here"
        raise ChanlabError(f"{lab.name} has {which}, and no `{part}`.")
    return steps


def _lab(labs: Sequence[Lab], name: str) -> Lab:
    wanted = name.lower().lstrip("0")
    for lab in labs:
        own = lab.name.lower().lstrip("0")
        number = own.partition("-")[0] if lab.short_name != lab.name else own
        if wanted in (own, lab.short_name.lower(), number):
            return lab
    names = list(dict.fromkeys(lab.short_name for lab in labs))
    close = difflib.get_close_matches(name.lower(), names, n=1)
    advice = f"Did you mean `{close[0]}`?" if close else f"The labs are: {', '.join(names)}."
    raise ChanlabError(f"No lab is called `{name}`. {advice}")
