"""Finding the calls in a C file, however it is laid out.

It matches brackets and does not parse, since a parser that has not expanded go.h's macros stumbles
on `chan_make(char *, 1)`, and an edit must be made to the text from before their expansion.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|.)*|/\*(?s:.*?)\*/|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'"""
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?:define[ \t]+(?P<macro>\w+))?(?:\\\n|.)*", re.MULTILINE)
_CALL = re.compile(r"(?<![\w.])(?<!->)([A-Za-z_]\w*)\s*\(")
_BEFORE_A_STATEMENT = re.compile(r"(?:[;{}):]|\belse|\bdo)\s*\Z")


@dataclass(frozen=True)
class Call:
    scope: str  # the function or macro that makes it
    name: str
    arguments: tuple[str, ...]  # without comments, and with single spaces
    start: int
    end: int
    is_statement: bool

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.arguments)})"


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _without_comments(source: str) -> str:
    return _COMMENT_OR_LITERAL.sub(lambda m: _blank(m) if m[0][0] == "/" else m[0], source)


def code_only(source: str) -> str:
    """The text with spaces for its comments and literals, so that every offset stays the same."""
    return _COMMENT_OR_LITERAL.sub(_blank, source)


def _commas_and_end(code: str, opening: int) -> list[int]:
    """Where a bracket's own commas are, and last where it closes. Empty if it never does."""
    depth = 0
    stops: list[int] = []
    for found in re.compile(r"[(){}\[\],]").finditer(code, opening):
        depth += (found[0] in "({[") - (found[0] in ")}]")
        if depth == 0:
            return [*stops, found.start()]
        if depth == 1 and found[0] == ",":
            stops.append(found.start())
    return []


def _scopes(code: str) -> Iterator[tuple[str, str, int, int]]:
    """Each macro's and function's name, the code that it is in, and its body's start and end."""
    for directive in _DIRECTIVE.finditer(code):
        if directive["macro"]:
            yield directive["macro"], code, directive.end("macro"), directive.end()
    code = _DIRECTIVE.sub(_blank, code)
    name, at = "", 0
    while found := re.compile(rf"{_CALL.pattern}|[;{{]").search(code, at):
        end = [len(code), *_commas_and_end(code, found.end() - 1)][-1] if found[0] != ";" else 0
        if found[0] == "{" and name:
            yield name, code, found.start(), end
        name, at = found[1], max(end, found.end())


def calls(source: str) -> list[Call]:
    """In the order of the file. Its lines must end in LF."""
    text = _without_comments(source).replace("\\\n", "  ")
    found = []
    for scope, code, start, end in _scopes(code_only(source)):
        for call in _CALL.finditer(code, start, end):
            if stops := _commas_and_end(code, call.end() - 1):
                bounds = zip([call.end() - 1, *stops], stops, strict=False)
                arguments = tuple(" ".join(text[a + 1 : b].split()) for a, b in bounds)
                after = stops[-1] + 1
                is_first = _BEFORE_A_STATEMENT.search(code, start, call.start())
                is_statement = bool(is_first) and code[after:].lstrip().startswith(";")
                found.append(Call(scope, call[1], arguments, call.start(), after, is_statement))
    return sorted(found, key=lambda call: call.start)
