"""Printing lines. Colour is used on a terminal only, and not with NO_COLOR."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable

import click

from chanlab.report.text import Line, Role

_WIDEST = 100
_HANGING = " " * 8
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
    wrapper = textwrap.TextWrapper(columns, subsequent_indent=_HANGING, break_on_hyphens=False)
    parts = _wrapped(line, columns).expandtabs(4).split("\n")
    if len(parts[0]) > columns:  # a remark in a story goes below its code, in one piece
        parts[:1] = parts[0].replace("  <- ", f"\n{_HANGING}<- ", 1).split("\n")
    return [row for part in parts for row in wrapper.wrap(part) or [""]]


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
