"""Printing lines. Colour is used on a terminal only, and not with NO_COLOR."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable

import click

from chanlab.report import text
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


def _story_rows(start: str, code: str, remark: str, width: int) -> list[str]:
    """Code is cut and never wrapped. A remark that would crowd it goes below, in one piece."""
    room = width - len(start)
    if room - len(remark) >= min(len(code), text.LEAST_CODE):
        return [start + text.clip(code, room - len(remark)) + remark]
    first = start + text.clip(code, max(room, text.LEAST_CODE // 2))
    return [first, _HANGING + remark.lstrip()] if remark else [first]


def rows(line: Line, columns: int) -> list[str]:
    """The line as rows of a screen, none of them too long."""
    wrapper = textwrap.TextWrapper(columns, subsequent_indent=_HANGING, break_on_hyphens=False)
    parts = _wrapped(line, columns).expandtabs(4).split("\n")
    if len(parts[0]) > columns and line.columns:
        start, code, remark = map(text.harmless, line.columns)
        parts = _story_rows(start, code, remark, columns)
    elif len(parts[0]) > columns:  # a command is to be copied, so it starts a row of its own
        parts[:1] = parts[0].replace(": chanlab ", ":\nchanlab ", 1).split("\n")
    return [row for part in parts for row in wrapper.wrap(part) or [""]]


def show(lines: Iterable[Line], err: bool = False) -> None:
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDEST
    for line in lines:
        is_fitted = line.columns and sys.stdout.isatty()
        click.secho(
            "\n".join(rows(line, columns)) if is_fitted else _wrapped(line, columns),
            err=err,
            color=False if os.environ.get("NO_COLOR") else None,
            fg=_COLOURS.get(line.role),
            bold=line.role == "heading" or None,
            dim=line.role == "quiet" or None,
        )
