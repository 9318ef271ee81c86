"""`make docs`: brings the table of labs, and the output that pages show, up to date.

With pages as arguments, it looks at the output of those only. Each excerpt of a block then runs
between the real lines that are most like its first and its last, so those two are all that a new
one needs. Read the diff afterwards.
"""

import sys
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

from pages import LAB_MAP, LAB_TABLE, lab_table
from shown_output import GAP, PAGES, Scratch, blocks, matches, steady

from chanlab.course.course import Course
from chanlab.system.kit import KIT

_ALIKE = 0.5  # below this ratio, two lines are not the same line reworded


def _most_like(line: str, real: list[str], start: int, near: int) -> int:
    ratios = {
        index: SequenceMatcher(None, steady(line), steady(real[index])).ratio()
        for index in range(start, len(real))
    }
    best = max(ratios, key=lambda index: (ratios[index], -abs(index - near)), default=None)
    if best is None or ratios[best] < _ALIKE:
        raise LookupError(f"No line of the output is like {line!r}: edit the block yourself.")
    return best


def rewritten(shown: list[str], real: list[str]) -> list[str]:
    """The same excerpts, taken from the real output."""
    excerpts: list[list[str]] = [[]]
    for line in shown:
        if line == GAP:
            excerpts.append([])
        else:
            excerpts[-1].append(line)
    if len(excerpts) == 1:
        return real
    lines: list[str] = []
    end = 0
    for index, excerpt in enumerate(excerpts):
        if index > 0:
            lines.append(GAP)
        if excerpt:
            start = _most_like(excerpt[0], real, end, near=end) if index > 0 else 0
            end = len(real)
            if index < len(excerpts) - 1:
                end = _most_like(excerpt[-1], real, start, near=start + len(excerpt) - 1) + 1
            lines += real[start:end]
    return lines


def update_output(page: Path, scratch: Scratch) -> bool:
    """Returns whether every block is now right."""
    text = page.read_text(encoding="utf-8")
    is_right = True
    for block in reversed(blocks(page)):  # so that the blocks still to do keep their offsets
        shown, real = block["text"].splitlines(), scratch.real_output(block)
        if matches(shown, real):
            continue
        try:
            new = "".join(f"{line}\n" for line in rewritten(shown, real))
        except LookupError as error:
            print(f"{page}: {error} `{block['commands']}` prints:", *real, sep="\n")
            is_right = False
            continue
        text = text[: block.start("text")] + new + text[block.end("text") :]
        page.write_text(text, encoding="utf-8")
        print(f"{page}: updated the output of `{block['commands']}`")
    return is_right


def main(pages: list[Path]) -> int:
    table = lab_table(Course(KIT))
    LAB_MAP.write_text(LAB_TABLE.sub(lambda _: table, LAB_MAP.read_text("utf-8")), "utf-8")
    with tempfile.TemporaryDirectory(prefix="chanlab-") as folder:
        scratch = Scratch.copied_to(Path(folder))
        updated = [update_output(page, scratch) for page in pages]
    return 0 if all(updated) else 1


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or PAGES))
