"""Printing lines. Colour is used on a terminal only, and not with NO_COLOR."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable

import click

from chanlab.report.text import Line, Role

_WIDEST = 100
_COLOURS: dict[Role, str] = {"problem": "red", "advice": "yellow", "good": "green"}


def _wrapped(line: Line, columns: int) -> str:
    if not line.prose:
        return line.safe
    indent = " " * (len(line.text) - len(line.text.lstrip()))
    return textwrap.fill(
        line.safe,
        min(columns, _WIDEST),
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def rows(line: Line, columns: int) -> list[str]:
    """The line as rows of a screen, none of them too long."""
    parts = _wrapped(line, columns).expandtabs(4).split("\n")
    return [p[at : at + columns] for p in parts for at in range(0, len(p) or 1, columns)]


def show(lines: Iterable[Line], err: bool = False) -> None:
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDEST
    for line in lines:
        click.secho(
            _wrapped(line, columns),
            err=err,
            color=False if os.environ.get("NO_COLOR") else None,
            fg=_COLOURS.get(line.role),
            bold=line.role == "heading" or None,
            dim=line.role == "quiet" or None,
        )
