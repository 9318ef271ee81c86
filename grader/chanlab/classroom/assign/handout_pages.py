"""A handout's Markdown: its front page, and the lessons fitted to the steps that it has."""

import posixpath
import re
import textwrap
from collections.abc import Mapping
from urllib.parse import unquote

from chanlab.classroom.assign import submit
from chanlab.classroom.assign.assignment import Assignment
from chanlab.course.lab import Lab, Step

# Code comes first, so that `handlers[i](x)` is not taken for a link.
_CODE_OR_LINK = re.compile(
    r"```.*?```|`[^`]*`"
    r"|!?\[(?P<words>(?:`[^`]*`|[^\]`])*)\]\((?![a-z]+:|#)(?P<path>[^)#\s]+)[^)]*\)",
    re.DOTALL,
)
_OTHER_LINK = re.compile(r'(?:\b(?:src|href)="|^\[[^\]]+\]: *)([^"#\s]+)', re.MULTILINE)
_STEP_HEADING = re.compile(r"^#+ Step (\d+)\b.*", re.MULTILINE)

_FRONT_PAGE = """\
# {title}

{terms}

| step | about | points | edit |
|---|---|---|---|
{rows}
{notes}
## Working

On Linux, run `make` in this folder. The first time, it downloads a compiler and Python into your
home directory, which needs the network but not `sudo`: see
[Installing](docs/learners/installing.md). On Windows use WSL 2, and on macOS the dev container in
this folder.

| run | to |
|---|---|
| `make watch` | check the step that you are on, each time you save |
| `make check` | check it once. `make check LAB={first}` checks that step |
| `make hint` | {hint} |
| `make submit` | pack your files into `{archive}`, which you then hand in |

The lessons and the reports name commands such as `chanlab replay`. After `. .venv/bin/activate`,
your shell finds them. [Reading a verdict](docs/learners/verdicts.md) explains each kind of failure.

## Grading

Only the files in the table are handed in. They are graded with the headers and tests as you got
them, so keep all of your code in those files.

{grading}
"""


def _as_text(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$]", r"\\\g<0>", " ".join(words.split()))


def _paragraph(words: str) -> str:
    return textwrap.fill(words, 100, break_long_words=False, break_on_hyphens=False)


def left_out_before(assignment: Assignment, step: Step) -> list[str]:
    """The earlier steps whose work is in this one's files, if they are not assigned."""
    assigned = {one.id for one in assignment.steps}
    return [
        one.short_id
        for one in step.lab.steps
        if one.number < step.number and one.id not in assigned and set(one.files) & set(step.files)
    ]


def _row(step: Step) -> str:
    folder = f"labs/{step.lab.name}"
    files = ", ".join(f"`{folder}/{name}`" for name in step.files)
    name = f"[{_as_text(step.short_id)}]({folder}/README.md)"
    return f"| {name} | {_as_text(step.title)} | {step.points:g} | {files} |"


def _grading(assignment: Assignment) -> str:
    words = ["A step earns its points in proportion to the weight of the tests that pass."]
    if any(test.hidden for step in assignment.steps for test in step.tests):
        words += ["Grading also runs tests that are not here, so keep to all that the header says."]
    for item, points in assignment.rubric.items():
        words += [f"Marked by hand: {_as_text(item)}, out of {points:g}."]
    if assignment.seed:
        words += ["Grading tries other schedules than yours: `chanlab check --seed 7` does too."]
    return _paragraph(" ".join(words))


def front_page(assignment: Assignment) -> str:
    notes = [
        f"{step.short_id} goes on from {' and '.join(earlier)}, in the same file. If you have done "
        "that, copy your file over the skeleton. If not, begin there in the lesson."
        for step in assignment.steps
        if (earlier := left_out_before(assignment, step))
    ]
    return _FRONT_PAGE.format(
        title=_as_text(assignment.title),
        terms=_paragraph(f"Points: {assignment.max_score:g}. {assignment.late.describe()}"),
        rows="\n".join(map(_row, assignment.steps)),
        notes="".join(f"\n{_paragraph(note)}\n" for note in notes),
        first=assignment.steps[0].short_id,
        hint="get advice on your last verdict" + ", and the next hint" * assignment.hints,
        archive=submit.ARCHIVE,
        grading=_grading(assignment),
    )


def lesson(assignment: Assignment, lab: Lab, text: str, has_demo: bool) -> str:
    """It stays whole, since each step's part builds on those before."""
    numbers = {step.number for step in assignment.steps if step.lab is lab}
    aside = "\n\n> This step is not part of the assignment."
    text = _STEP_HEADING.sub(lambda found: found[0] + aside * (int(found[1]) not in numbers), text)
    if not has_demo:
        text += "\n> The demo is left out, since it needs steps that are not in the assignment.\n"
    return text


def links(text: str) -> list[str]:
    """The paths that a page links to."""
    inline = [found["path"] for found in _CODE_OR_LINK.finditer(text) if found["path"]]
    return [unquote(path) for path in (*inline, *_OTHER_LINK.findall(text))]


def without_dead_links(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """A link to something that is not among the files becomes its words."""

    def mended(page: str) -> bytes:
        def kept(found: re.Match[str]) -> str:
            if not found["path"]:
                return found[0]
            target = posixpath.normpath(f"{page}/../{unquote(found['path'])}")
            is_there = target in files or any(name.startswith(f"{target}/") for name in files)
            return found[0] if is_there else found["words"]

        return _CODE_OR_LINK.sub(kept, files[page].decode(errors="replace")).encode()

    return {name: mended(name) if name.endswith(".md") else files[name] for name in files}
