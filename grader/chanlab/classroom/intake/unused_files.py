"""The files of a submission that were not graded, and whether one of them could be the work."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from chanlab.classroom.intake.archives import Entry
from chanlab.course.lab import SKELETONS, Lab

LARGEST_FILE = 256 << 10

_C = re.compile(r"\.(c|c\.txt|cc|cpp|cxx)$", re.IGNORECASE)
# What C is saved as by mistake: text, a backup, a header, a platform's text box, or no extension.
_MAY_HOLD_C = re.compile(r"^[^.]*$|\.(txt|text|rtf|html?|h|c[^a-z].*)$", re.IGNORECASE)
_DEFINITION = re.compile(rb"(\w+)\s*\((?:[^(){};]|\([^(){};]*\))*\)\s*\{")
_NOT_FUNCTIONS = {b"if", b"for", b"while", b"switch", b"main"}


def skeleton(lab: Lab, name: str) -> bytes:
    path = lab.folder / SKELETONS / name
    return path.read_bytes() if path.is_file() else b""


def _functions(text: bytes) -> frozenset[bytes]:
    """The names of those that it defines. A zero byte is from UTF-16."""
    code = re.sub(rb"//.*|/\*[^*]*\*/", b"", text.replace(b"\0", b""))
    return frozenset(_DEFINITION.findall(code)) - _NOT_FUNCTIONS


@cache
def _asked_for(lab: Lab, name: str) -> frozenset[bytes]:
    return _functions(skeleton(lab, name))


@cache
def _handed_out(lab: Lab) -> dict[str, set[tuple[bytes, ...]]]:
    """The words of each of the lab's files that hold C, by its name."""
    editable = {lab.folder / name for step in lab.steps for name in step.files}
    texts: dict[str, set[tuple[bytes, ...]]] = {}
    for path in set(lab.folder.rglob("*.[ch]")) - editable:
        texts.setdefault(path.name.lower(), set()).add(tuple(path.read_bytes().split()))
    return texts


@dataclass(frozen=True)
class Spare:
    """A file that is not graded, and holds C or may."""

    entry: Entry
    text: bytes

    @property
    def name(self) -> str:
        return self.entry.parts[-1].lower()

    @property
    def is_c(self) -> bool:
        return bool(_C.search(self.name))

    def is_named_like(self, name: str) -> bool:
        return self.is_c and name.lower().removesuffix(".c") in self.name

    def defines(self, lab: Lab, name: str) -> bool:
        """Whether it has a function that the lab's file must have."""
        asked = _asked_for(lab, name)
        return bool(asked & _functions(self.text)) if asked else self.is_c

    def has_another_purpose(self, lab: Lab) -> bool:
        """It is empty, the lab's own under that name, or among a copy of the lab's solutions."""
        folders = [part.lower() for part in self.entry.parts[:-1]]
        is_blank = not self.text.strip() and self.entry.size <= LARGEST_FILE
        is_known = self.name in _handed_out(lab)
        return is_blank or is_known or ("solutions", lab.name.lower()) in pairwise(folders)


def spares(entries: Iterable[Entry], labs: Iterable[Lab], used: Iterable[bytes]) -> list[Spare]:
    """All but the copies of a text in `used`, and what is as it was handed out."""
    given = {text for lab in labs for texts in _handed_out(lab).values() for text in texts}
    known = given | {tuple(text.split()) for text in used}
    found = []
    for entry in sorted(entries, key=lambda entry: entry.parts):
        name = entry.parts[-1]
        if "harness" not in entry.parts[:-1] and (_C.search(name) or _MAY_HOLD_C.search(name)):
            text = entry.read(LARGEST_FILE) if entry.size <= LARGEST_FILE else b""
            if not text or tuple(text.split()) not in known:
                found.append(Spare(entry, text))
    return found
