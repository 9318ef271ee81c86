"""Which part of one file goes with which of another, and which of their lines match."""

from collections import Counter
from dataclasses import dataclass

from chanlab.classroom.similarity import fingerprints, syntax
from chanlab.classroom.similarity.syntax import Definition

_MOST_PAIRED = 200  # definitions of a file, since every two are compared


@dataclass(frozen=True)
class Part:
    """A definition, and whatever lies between it and the one before."""

    lines: range
    matching: frozenset[int] = frozenset()


type Row = tuple[Part | None, Part | None]


def _spans(source: bytes, definitions: list[Definition]) -> list[range]:
    """Every line of the file is in one of them."""
    ends = [one.lines.stop for one in definitions[:-1]] + [len(source.splitlines()) + 1]
    return [range(start, end) for start, end in zip([1, *ends], ends, strict=False)]


def _matching(one: Definition, other: Definition) -> frozenset[int]:
    unused = Counter(statement.form for statement in other.statements)
    lines: set[int] = set()
    for statement in one.statements:
        if unused[statement.form]:
            unused[statement.form] -= 1
            lines.update(statement.lines)
    return frozenset(lines)


def _partners(ours: list[Definition], theirs: list[Definition]) -> dict[int, int]:
    """The most alike are paired first."""
    left, right = ([fingerprints.counted([one]) for one in side] for side in (ours, theirs))
    ranked = sorted(
        (-((a & b).total() ** 2) / (a | b).total(), i, j)
        for i, a in enumerate(left)
        for j, b in enumerate(right)
    )
    partners: dict[int, int] = {}
    for rank, i, j in ranked:
        if rank and i not in partners and j not in partners.values():
            partners[i] = j
    return partners


def rows(left: bytes, right: bytes) -> list[Row]:
    """In the order of the left file. The right file's unpaired parts come last."""
    ours, theirs = (syntax.definitions(source)[:_MOST_PAIRED] for source in (left, right))
    partners, right_spans = _partners(ours, theirs), _spans(right, theirs)
    found: list[Row] = []
    for i, span in enumerate(_spans(left, ours)):
        if (j := partners.get(i)) is None:
            found.append((Part(span), None))
        else:
            a, b = ours[i], theirs[j]
            found.append((Part(span, _matching(a, b)), Part(right_spans[j], _matching(b, a))))
    unpaired = (span for j, span in enumerate(right_spans) if j not in partners.values())
    return found + [(None, Part(span)) for span in unpaired]
