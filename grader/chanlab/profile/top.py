"""The table of the functions that count most."""

from collections import Counter
from dataclasses import dataclass, replace

from chanlab.profile import formatting
from chanlab.profile.read import Frame, Profile
from chanlab.report.text import Line, count


@dataclass(frozen=True)
class Row:
    frame: Frame  # for a whole function, its heaviest line
    flat: int  # in the function itself
    cum: int  # in it and in all that it calls


def rows(profile: Profile, by_cum: bool = False, by_line: bool = False) -> list[Row]:
    def key(frame: Frame) -> Frame:
        return frame if by_line else replace(frame, line=0)

    flat: Counter[Frame] = Counter()
    cum: Counter[Frame] = Counter()
    line_flat: Counter[Frame] = Counter()
    line_cum: Counter[Frame] = Counter()
    for stack, value in profile.stacks.items():
        flat[key(stack[0])] += value
        line_flat[stack[0]] += abs(value)
        # Sets, because a function that recurses must count once.
        cum.update(dict.fromkeys(map(key, stack), value))
        line_cum.update(dict.fromkeys(stack, abs(value)))

    def weight(own: int, all_told: int) -> tuple[int, int]:
        return (abs(all_told), abs(own)) if by_cum else (abs(own), abs(all_told))

    lightest_first = sorted(line_cum, key=lambda at: (weight(line_flat[at], line_cum[at]), at))
    heaviest = {key(frame): frame for frame in lightest_first}
    found = [Row(heaviest[one], flat[one], cum[one]) for one in sorted(cum)]
    return sorted(found, key=lambda row: weight(row.flat, row.cum), reverse=True)


def _cells(row: Row, profile: Profile) -> list[str]:
    figures = [
        text
        for value in (row.flat, row.cum)
        for text in (formatting.amount(value, profile.unit), formatting.share(value, profile))
    ]
    return [*figures, row.frame.function, formatting.place(row.frame)]


def table(profile: Profile, found: list[Row], limit: int) -> list[Line]:
    lines = [Line(formatting.headline(profile), "heading")]
    if not found:
        nothing = "The profile has no samples: there was too little to measure."
        lines.append(Line("No change was seen." if formatting.is_of_changes(profile) else nothing))
        if profile.type.startswith(("inuse_", "alloc_")):
            lines.append(
                Line("To count every block, run the program with GODEBUG=memprofilerate=1.")
            )
        return lines
    cells = [["flat", "flat%", "cum", "cum%", "function", "file:line"]]
    cells += [_cells(row, profile) for row in found[:limit]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, (*figures, function, place) in enumerate(cells):
        aligned = [*map(str.rjust, figures, widths, strict=False)]
        aligned += [function.ljust(min(widths[4], 48)), place]
        lines.append(Line("  ".join(aligned).rstrip(), "plain" if number else "quiet"))
    if len(found) > limit:
        lines.append(Line(f"and {count(len(found) - limit, 'more row')}: see --top", "quiet"))
    lines.append(Line("flat: in the function itself. cum: with all that it calls.", "quiet"))
    if others := [one for one in profile.types if one != profile.type]:
        lines.append(Line(f"This is {profile.type}. --type also has {', '.join(others)}.", "quiet"))
    return lines
