"""The progress bar of a proof, from the lines that the runner writes while it works."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from chanlab.build.toolchain import Sanitizer

_WHOLE = 1000  # the runner counts in thousandths
_LOOKS_FOR = {"tsan": "races", "asan": "memory"}
_ENOUGH_TO_ESTIMATE = 5


def describe(schedules: int, done: int) -> str:
    if done < _ENOUGH_TO_ESTIMATE:
        return f"{schedules:,} schedules"
    return f"{schedules:,} of about {float(f'{schedules * _WHOLE / done:.2g}'):,.0f} schedules"


def _draw(descriptor: int, label: str) -> None:
    with (
        open(descriptor) as lines,
        click.progressbar(
            list[str](),  # it is moved by hand, and each item is the words beside it
            length=_WHOLE,
            label=label,
            file=sys.stderr,
            hidden=not sys.stderr.isatty(),
            item_show_func=lambda words: words,
            width=20,
            update_min_steps=0,
        ) as bar,
    ):
        for line in lines:
            schedules, done = map(int, line.split())
            done = max(bar.pos, min(done, _WHOLE - 1))
            bar.update(done - bar.pos, describe(schedules, done))


@contextmanager
def shown(name: str, sanitizer: Sanitizer) -> Iterator[int]:
    """Gives the descriptor that the runner is to write to. The bar is drawn on a terminal only."""
    reader, writer = os.pipe()
    label = f"{name} ({_LOOKS_FOR[sanitizer]})"
    drawing = threading.Thread(target=_draw, args=(reader, label), daemon=True)
    drawing.start()
    try:
        yield writer
    finally:
        os.close(writer)
    drawing.join()
