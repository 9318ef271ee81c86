"""The flame graph: one page that needs no other file and no network."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from string import Template

from chanlab.profile import formatting
from chanlab.profile.read import Frame, Profile

_TEMPLATE = Path(__file__).with_name("flame.html")
_THINNEST = 1 / 10_000  # of the whole
SIGNATURE = (  # how the template begins
    b'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
    b'<meta name="generator" content="chanlab profile">'
)


@dataclass
class _Call:
    """A function, reached through one chain of callers."""

    name: str
    width: int = 0
    value: int = 0  # less than the width where a profile of changes has falls
    lines: Counter[Frame] = field(default_factory=Counter)
    callees: dict[tuple[str, str], _Call] = field(default_factory=dict)


def _tree(profile: Profile) -> _Call:
    root = _Call("all", profile.total, sum(profile.stacks.values()), Counter([Frame("all")]))
    for stack, value in profile.stacks.items():
        call = root
        for frame in reversed(stack):
            call = call.callees.setdefault((frame.function, frame.file), _Call(frame.function))
            call.width += abs(value)
            call.value += value
            call.lines[frame] += abs(value)
    return root


def _box(call: _Call, left: int, depth: int, profile: Profile) -> str:
    amount = formatting.amount(call.value, profile.unit)
    figures = f"{amount} ({formatting.share(call.value, profile)})"
    about = f"{call.name}  {figures}  {formatting.place(call.lines.most_common(1)[0][0])}".rstrip()
    hue = 210 if call.value < 0 else 8 + zlib.crc32(call.name.encode()) % 44
    style = (
        f"--left:{left / profile.total:.8f};--width:{call.width / profile.total:.8f};"
        f"--depth:{depth};--hue:{hue}"
    )
    return f'<button style="{style}" title="{escape(about)}">{escape(call.name)}</button>'


def _placed(root: _Call) -> Iterator[tuple[_Call, int, int]]:
    """Each call that is wide enough to draw, with its left edge and depth. The widest is left."""
    pending = [(root, 0, 0)] if root.width else []
    while pending:
        call, left, depth = pending.pop()
        yield call, left, depth
        for callee in sorted(call.callees.values(), key=lambda one: (-one.width, one.name)):
            if callee.width >= root.width * _THINNEST:
                pending.append((callee, left, depth + 1))
            left += callee.width


def page(profile: Profile, source: str) -> str:
    placed = sorted(_placed(_tree(profile)), key=lambda one: (one[2], one[1]))
    return Template(_TEMPLATE.read_text()).substitute(
        headline=escape(formatting.headline(profile)),
        source=escape(source),
        rows=placed[-1][2] + 1 if placed else 0,
        boxes="\n".join(_box(*one, profile) for one in placed) or "The profile has no samples.",
    )
