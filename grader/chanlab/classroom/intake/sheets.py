"""CSV as spreadsheets save it, and as they must be given it."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from chanlab.classroom.assign.names import folded
from chanlab.system.errors import ChanlabError


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]  # as many as the header has

    def __getitem__(self, column: int | None) -> str:
        return "" if column is None else self.cells[column].strip()


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: tuple[str, ...]
    rows: tuple[Row, ...]

    def columns(self, *titles: str) -> list[int]:
        return [at for at, title in enumerate(self.header) if title_key(title) in titles]

    def column(self, *titles: str) -> int | None:
        """The first of these titles that it has."""
        found = next(filter(None, map(self.columns, titles)), [])
        if found[1:]:
            title = self.header[found[0]]
            raise ChanlabError(f"{self.path} has two columns called `{title}`. Keep one.")
        return found[0] if found else None

    def where(self, row: Row) -> str:
        return f"{self.path}, line {row.line}"

    def place(self, row: Row) -> str:
        """For the files that grading writes, which hold no path of the machine."""
        return f"{self.path.name}, line {row.line}"


def title_key(title: str) -> str:
    return folded(title.replace("_", " "))


def amount(cell: str) -> float | None:
    """Points. The last point or comma is the decimal one, as it is to both platforms."""
    found = re.fullmatch(r"(\d+)(?:[.,](\d+))?|(\d{1,3}(?:[.,\s]\d{3})+)[.,](\d\d)", folded(cell))
    if not found:
        return None
    return float(re.sub(r"\D", "", found[1] or found[3]) + "." + (found[2] or found[4] or "0"))


def _records(text: str, delimiter: str, strict: bool) -> Iterable[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    return (Row(reader.line_num, tuple(cells)) for cells in reader if "".join(cells).strip())


def read(path: Path, header_at: Callable[[Sequence[Row]], int | None], needs: str) -> Sheet:
    """`header_at` finds the header among the rows. `needs` says what the file should be."""
    data = path.read_bytes()
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # Excel's "Unicode Text"
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise ChanlabError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    try:
        fits = []
        for delimiter in ";,\t":  # a lone column may hold commas
            rows = list(_records(text, delimiter, strict=False))
            if (at := header_at(rows)) is not None:
                fits.append((len(rows[at].cells), at, delimiter))
        if not fits:
            raise ChanlabError(f"{path} must be {needs}.")
        width, at, delimiter = max(fits, key=lambda fit: fit[0])
        header, *rows = list(_records(text, delimiter, strict=True))[at:]
    except csv.Error as error:
        raise ChanlabError(f"{path} is not CSV ({error}). Look for a stray quote.") from error
    for row in rows:
        if "".join(row.cells[width:]).strip():
            raise ChanlabError(
                f"{path}, line {row.line}, has more cells than the header. "
                f"Put quotes around a cell that holds `{delimiter}`."
            )
    padded = (Row(row.line, (row.cells + ("",) * width)[:width]) for row in rows)
    return Sheet(path, tuple(title.strip() for title in header.cells), tuple(padded))


_FORMULA = r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]."


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if re.match(_FORMULA, cell, re.S) else cell


def as_typed(cell: str) -> str:
    """Without the apostrophe that keeps it from being a formula."""
    return cell[1:] if re.match(f"'{_FORMULA}", cell, re.S) else cell


def write(rows: Iterable[Sequence[str]]) -> bytes:
    """Excel takes a file for UTF-8 only if it begins with the byte order mark."""
    text = io.StringIO()
    for row in rows:
        # Where a semicolon is what parts cells, one outside quotes could begin a formula.
        has_more = any(";" in cell or "\t" in cell for cell in row)
        writer = csv.writer(text, quoting=csv.QUOTE_ALL if has_more else csv.QUOTE_MINIMAL)
        writer.writerow(map(_as_text, row))
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")
