"""C source as highlighted HTML, a line at a time. base.html has the colours."""

from functools import lru_cache

import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import CLexer, TextLexer

from chanlab.report.text import harmless

MOST_LINES = 5000
_LARGEST_LEXED = 32 << 10  # characters; a longer file is shown plain, which is much faster

_C, _PLAIN = CLexer(stripnl=False), TextLexer(stripnl=False)
_FORMATTER = HtmlFormatter(nowrap=True)


@lru_cache(maxsize=64)
def highlighted(source: bytes) -> tuple[Markup, ...]:
    """The first MOST_LINES lines, numbered as the compiler numbers them."""
    lines = source.splitlines()[:MOST_LINES]
    text = "".join(harmless(line.decode(errors="replace")) + "\n" for line in lines)
    html = pygments.highlight(text, _C if len(text) <= _LARGEST_LEXED else _PLAIN, _FORMATTER)
    return tuple(map(Markup, html.split("\n")[: len(lines)]))
