"""What a learner can ask for, besides a check. `watch` and the single commands share these."""

import difflib
import itertools
from pathlib import Path

from chanlab.build import references, sources
from chanlab.course.course import Course
from chanlab.course.lab import PLAIN, SKELETONS, Step
from chanlab.learner import guidance
from chanlab.learner.progress import Progress
from chanlab.report import advice, text
from chanlab.report.text import Line
from chanlab.system import files
from chanlab.system.errors import ChanlabError

_DIFF_ROLES: dict[str, text.Role] = {"+": "good", "-": "problem", "@": "quiet"}


def step_meant(progress: Progress, target: str | None, even_if_solved: bool = False) -> Step:
    """The step that a command is about. Of a whole lab, that is its first that has not passed."""
    if target:
        return progress.first_open(progress.course.select([target]))
    step = (progress.latest() if even_if_solved else None) or progress.current()
    if not step:
        raise ChanlabError("Every step is solved. Name the one that you mean.")
    return step


def hint(progress: Progress, step: Step) -> list[Line]:
    """Advice on the last verdict, and the hints so far with one more."""
    progress.note(step, hints=min(progress[step].hints + 1, len(step.hints)))
    record = progress[step]
    lines = [guidance.title(step)]
    if said := advice.choose(record.kind, step.verdict_hints.get(record.verdict, "")):
        lines += [Line(), Line(f"About your `{record.verdict}`: {said}", "advice", prose=True)]
    for level, words in enumerate(step.hints[: record.hints], 1):
        lines += [Line(), Line(f"Hint {level} of {len(step.hints)}", "heading")]
        lines += guidance.paragraphs(words)
    if record.hints < len(step.hints):
        return [*lines, Line(), Line("Ask again for the next hint.", "quiet")]
    if not step.hints:
        return [*lines, Line(), Line("This step has no hints.", "quiet")]
    more = f" `chanlab solution {step.short_id}` shows a solution." * step.lab.solutions.is_dir()
    return [*lines, Line(), Line(f"There are no more hints.{more}", "quiet", prose=True)]


def _shown_solution(step: Step, name: str) -> tuple[Path, bytes]:
    """Where steps share a file, its final form would give the later ones away."""
    lab, plain = step.lab, f"{step.number}-{PLAIN}"
    path = references.alternatives(lab).get(plain)
    if path and name in (own := references.alternative_files(lab, plain)):
        return path / name if path.is_dir() else path, own[name]
    if not (lab.solutions / name).is_file():
        raise ChanlabError(f"This course has no solution for {step.id}.")
    return lab.solutions / name, (lab.solutions / name).read_bytes()


def _diff(step: Step, name: str) -> list[Line]:
    ours, content = _shown_solution(step, name)
    theirs = step.lab.folder / name
    work = sources.split_lines(theirs.read_bytes()) if theirs.is_file() else ()
    old, new = (text.short_paths(str(path)) for path in (theirs, ours))
    diff = difflib.unified_diff(work, sources.split_lines(content), old, new, lineterm="")
    return [Line(line, _DIFF_ROLES.get(line[0], "plain")) for line in diff]


def solution(progress: Progress, step: Step) -> list[Line]:
    diff = [line for name in step.files for line in _diff(step, name)]
    if not (progress[step].has_passed or progress[step].asked_for_solution):
        progress.note(step, asked_for_solution=True)
        words = (
            f"{step.id} has not passed yet, and you will learn more from a hint. "
            "To see the solution all the same, ask once more."
        )
        return [Line(words, "advice", prose=True)]
    return diff or [Line("Your solution is the same as the reference.", "good")]


def _back_up(course: Course, step: Step, name: str, content: bytes) -> Path:
    folder = course.own_folder / "backups" / step.lab.name
    with files.locked(folder.parent):
        paths = (folder / f"{Path(name).stem}.{number}.c" for number in itertools.count(1))
        backup = next(path for path in paths if not path.exists())
        files.write_whole(backup, content)
    return backup


def sharers(step: Step) -> list[Step]:
    """The other steps whose work is in this one's files."""
    return [s for s in step.lab.steps if s is not step and set(s.files) & set(step.files)]


def reset(course: Course, steps: list[Step]) -> list[Line]:
    """Puts the skeletons back. What they replace is on the disk as a backup first."""
    wanted = {step.lab.folder / name: step for step in steps for name in step.files}
    for path in wanted:
        if not (path.parent / SKELETONS / path.name).is_file():
            raise ChanlabError(f"There is no skeleton of {path} in {SKELETONS}/ beside it.")
    lines = []
    for path, step in wanted.items():
        skeleton = (path.parent / SKELETONS / path.name).read_bytes()
        work = path.read_bytes() if path.exists() else None
        said = f"{path} is the skeleton {'already' if work == skeleton else 'again'}."
        if work not in (None, skeleton):
            said += f" Your version is in {_back_up(course, step, path.name, work or b'')}."
            if others := [other.short_id for other in sharers(step) if other not in steps]:
                said += f" It is also the file of {', '.join(others)}."
        if work != skeleton:
            files.write_whole(path, skeleton)
        lines.append(Line(text.short_paths(said), prose=True))
    return lines
