"""The codes that the harness reports, read from the tables in its own source.

A member is named for its row: FAILURE(send_on_closed, ...) is Code.SEND_ON_CLOSED, and
X(WAIT_SEND, "chan send") is State.SEND.
"""

import re
from enum import EnumType, StrEnum
from typing import TYPE_CHECKING

from chanlab.system.kit import HARNESS

_CORE = HARNESS / "core"
_WORDS = (_CORE / "words.h").read_text() + (_CORE / "failure.h").read_text()
_FAILURES: dict[str, str] = dict(
    re.findall(r'^FAILURE\((\w+), \w+, "([\w-]+)"', (_CORE / "failures.def").read_text(), re.M)
)
_MENTIONS = re.findall(r'X\(MENTION_(\w+), "([^"]*)", "(\w*)"', _WORDS)


def _rows(*prefixes: str) -> dict[str, str]:
    return dict(re.findall(rf'X\((?:{"|".join(prefixes)})_(\w+), "([^"]*)"', _WORDS))


class _FromTable(EnumType):
    """A type checker cannot see these members. test_codes.py checks each use instead."""

    if TYPE_CHECKING:

        def __getattr__[T](cls: type[T], name: str) -> T: ...


class Code(StrEnum, metaclass=_FromTable):
    """What went wrong in a program that ran."""

    vars().update({code.upper(): code for code in _FAILURES})

    @property
    def kind(self) -> Kind:
        return Kind(_FAILURES[self])


class Kind(StrEnum, metaclass=_FromTable):
    """A group of codes that is finer than a verdict."""

    vars().update({kind.upper().replace("-", "_"): kind for kind in _FAILURES.values()})


class EventKind(StrEnum, metaclass=_FromTable):
    """An entry of the journal: an operation, what came of one, or a change of state."""

    vars().update(_rows("OP", "NOTE", "EVENT"))


class State(StrEnum, metaclass=_FromTable):
    """What a goroutine is doing, or why it waits."""

    RUNNING = "running"
    RUNNABLE = "runnable"
    vars().update(_rows("WAIT"))


class ObjectKind(StrEnum, metaclass=_FromTable):
    vars().update(_rows("OBJECT"))


class MentionCode(StrEnum, metaclass=_FromTable):
    """How another place has a part in a failure."""

    vars().update({name: f"MENTION_{name}" for name, _, _ in _MENTIONS})


# What happened at each mention's place, and the word that leads to that place.
MENTION_WORDS = {MentionCode[name]: (what, word) for name, what, word in _MENTIONS}

# The events that say what came of an operation.
NOTES = frozenset(map(EventKind, _rows("NOTE").values()))
