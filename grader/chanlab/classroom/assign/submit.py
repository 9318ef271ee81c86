"""What a student hands in, and what they have changed that will not count."""

import json
from collections.abc import Mapping, Sequence

from chanlab.classroom.assign.assignment import Assignment
from chanlab.course.course import HANDOUT_RECORD, Course
from chanlab.course.lab import SKELETONS, Step
from chanlab.system import cache
from chanlab.system.errors import ChanlabError

ARCHIVE = "submission.zip"


def _digest(content: bytes) -> str:
    return cache.digest(content.splitlines())  # git and editors on Windows change line ends


def record(assignment: Assignment, handout: Mapping[str, bytes]) -> bytes:
    """Digests of the labs' files that grading takes from the instructor."""
    editable = {f"labs/{lab.name}/{n}" for lab in assignment.labs for n in assignment.files(lab)}
    fixed = {
        name: _digest(content)
        for name, content in handout.items()
        if name.startswith("labs/") and name.endswith((".c", ".h", ".toml"))
        if name not in editable and SKELETONS not in name
    }
    return json.dumps({"format": 1, "files": fixed}, indent=1, sort_keys=True).encode()


def work(steps: Sequence[Step]) -> dict[str, bytes]:
    """The editable files, laid out as `check --from` reads them."""
    files = {}
    for step in steps:
        for name in step.files:
            path = step.lab.folder / name
            if not path.is_file():
                raise ChanlabError(
                    f"{path} is missing, so nothing was packed. Put it back, or get the skeleton "
                    f"with `chanlab reset {step.short_id}`."
                )
            files[f"{step.lab.name}/{name}"] = path.read_bytes()
    return files


def not_counted(course: Course) -> list[str]:
    """The files of a handout that were changed or added, and are not handed in."""
    if not course.is_handout:
        return []
    try:
        given = dict(json.loads((course.root / HANDOUT_RECORD).read_bytes())["files"])
    except ValueError, LookupError, TypeError:
        return [HANDOUT_RECORD]
    editable = {step.lab.folder / name for step in course.steps for name in step.files}
    patterns = ("labs/*/lab.toml", "labs/*/*.[ch]", "labs/*/tests/*.[ch]")
    found = {path for pattern in patterns for path in course.root.glob(pattern) if path.is_file()}
    names = {path.relative_to(course.root).as_posix(): path for path in found - editable}
    return sorted(n for n, path in names.items() if _digest(path.read_bytes()) != given.get(n))
