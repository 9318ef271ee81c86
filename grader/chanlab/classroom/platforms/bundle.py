"""The two parts of every bundle: the kit, which holds nothing secret, and the course."""

import importlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Protocol, cast

import tomli_w

from chanlab.build import lab_files
from chanlab.classroom.assign import handout
from chanlab.classroom.assign.assignment import FORMAT, Assignment
from chanlab.classroom.assign.lateness import LatePolicy
from chanlab.classroom.assign.visibility import Rule, Visibility
from chanlab.classroom.grading import redaction
from chanlab.course.lab import Lab
from chanlab.course.validation import Table
from chanlab.learner import scaffold
from chanlab.system import cache

ASSIGNMENT = "assignment.toml"
WITHOUT_HIDDEN = (
    "Students would see what hidden tests find, so the bundle has none, and its scores are not "
    "final. Run `chanlab grade` on the submissions, or see docs/instructors/hidden-tests.md."
)
_SCRIPTS = Path(__file__).with_name("scripts")

Files = dict[str, bytes]


@dataclass(frozen=True)
class Limits:
    """The platform's, for one submission."""

    seconds: int
    megabytes: int = 2048  # at which only chanlab's own limits are ever met

    @property
    def arguments(self) -> str:
        return f"{self.seconds} {self.megabytes}"


@dataclass(frozen=True)
class Settings:
    limits: Limits
    image: str = ""  # its name, if the instructor builds an image and has named it


class Platform(Protocol):
    LIMITS: Limits  # by default

    def contents(self, assignment: Assignment, settings: Settings) -> Files:
        """Every file of the bundle, by its path."""

    def directions(self, assignment: Assignment, settings: Settings, out: Path) -> Iterator[str]:
        """What the instructor does with it."""

    def grade(self, assignment: Assignment, root: Path, limits: Limits) -> None:
        """Runs on the platform, whose folders are under `root`."""


def platform(name: str) -> Platform:
    return cast(Platform, importlib.import_module(f"chanlab.classroom.platforms.{name}"))


def script(name: str, **values: object) -> bytes:
    """A file of scripts/, with each @NAME@ filled in."""
    text = (_SCRIPTS / name).read_text(encoding="utf-8")
    for key, value in values.items():
        text = text.replace(f"@{key.upper()}@", str(value))
    return text.encode()


def under(folder: str, contents: Mapping[str, bytes]) -> Files:
    return {f"{folder}/{name}": content for name, content in contents.items()}


def kit() -> Files:
    return scaffold.standalone_kit() | {name: script(name) for name in ("install.sh", "run.sh")}


def kit_version() -> str:
    """For an image's name, so that an old image is never taken for a newer one."""
    parts = (part for item in sorted(kit().items()) for part in item)
    return cache.digest(parts)[:12]


def without_hidden(assignment: Assignment) -> Assignment:
    """For a platform that would show them. If it loses any, its scores say so."""
    show: Rule = "never" if any(map(redaction.has_hidden, assignment.steps)) else "always"
    steps = tuple(redaction.only(step, hidden=False) for step in assignment.steps)
    return replace(assignment, steps=steps, visibility=Visibility(show))


def course(assignment: Assignment) -> Files:
    """The assigned steps with their tests. assignment.load reads it back."""
    labs = handout.merged(_lab(assignment, lab) for lab in assignment.labs)
    return {ASSIGNMENT: tomli_w.dumps(_terms(assignment)).encode()} | labs


def _lab(assignment: Assignment, lab: Lab) -> Files:
    """Its code with all that it includes, by path in the course."""
    steps = [step for step in assignment.steps if step.lab is lab]
    public = handout.public_files(assignment, lab)
    code = {name: text for name, text in public.items() if name.endswith((".c", ".h"))}
    compiled = {p for s in steps for p in (*lab_files.fixed_sources(s), *lab_files.interface(s))}
    needed = {lab_files.name_in_course(lab, path): path for path in lab.headers}
    needed |= lab_files.with_included(lab, sorted(compiled))
    has_hidden = any(test.hidden for step in steps for test in step.tests)
    code[f"labs/{lab.name}/lab.toml"] = handout.manifest(assignment, lab, with_hidden=has_hidden)
    return {name: path.read_bytes() for name, path in sorted(needed.items())} | code


def _terms(assignment: Assignment) -> Table:
    """Points and hints are in each lab.toml."""
    steps = [step.id for step in assignment.steps]
    terms = {"format": FORMAT, "title": assignment.title, "steps": steps, "seed": assignment.seed}
    shown: Table = {"show_hidden": assignment.visibility.show}
    shown |= {"explain_hidden": assignment.visibility.explain}
    return terms | shown | _late_terms(assignment.late)


def _late_terms(late: LatePolicy) -> Table:
    if late.due is None:
        return {}
    costs = {key: value for key, value in asdict(late).items() if value is not None}
    terms = {"due": costs.pop("due"), "extensions": costs.pop("extensions"), "late": costs}
    zone = getattr(late.due.tzinfo, "key", None)  # which a bare offset lacks
    return terms | ({"time_zone": zone} if zone else {})
