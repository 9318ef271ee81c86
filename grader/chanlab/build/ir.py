"""What a C file came to, read from the IR that clang saves before it instruments anything.

Macros, pragmas and comments are gone by then, and so are the inline functions of headers that the
file does not call. The format is that of llvm.org/docs/LangRef.html.
"""

import os
import re
from dataclasses import dataclass
from functools import cached_property

_NAME = r'@("[^"\n]*"|[-\w$.]+)'
_FUNCTION = re.compile(rf"^(define|declare) ([^@\n]*){_NAME}(\(.*)", re.MULTILINE)
_VARIABLE = re.compile(rf"^{_NAME} = (.*)", re.MULTILINE)
_GROUP = re.compile(r"^attributes (#\d+) = \{ (.*) \}$", re.MULTILINE)
_FILE = re.compile(r'^(!\d+) = .*!DIFile\(filename: "([^"\n]*)", directory: "([^"\n]*)"', re.M)
_STRING = re.compile(r'"[^"\n]*"')  # a quote within one is written \22


@dataclass(frozen=True)
class Global:
    """A function or a variable."""

    name: str
    is_function: bool
    defined: bool
    text: str  # the rest of its line, with strings emptied
    attributes: str  # the text of its attribute group


def _unescape(text: str) -> str:
    def byte(found: re.Match[bytes]) -> bytes:
        return b"\\" if found[1] == b"\\" else bytes.fromhex(found[1].decode())

    return os.fsdecode(re.sub(rb"\\(\\|[0-9A-F]{2})", byte, text.strip('"').encode()))


@dataclass(frozen=True)
class Module:
    text: str

    @cached_property
    def globals(self) -> list[Global]:
        groups = dict(_GROUP.findall(self.text))

        def make(name: str, is_function: bool, defined: bool, text: str) -> Global:
            text = _STRING.sub('""', text)
            attributes = " ".join(groups[number] for number in re.findall(r" (#\d+)", text))
            return Global(_unescape(name), is_function, defined, text, attributes)

        return [
            make(name, False, not rest.startswith(("external ", "extern_weak ")), rest)
            for name, rest in _VARIABLE.findall(self.text)
        ] + [
            make(name, True, keyword == "define", before + after)
            for keyword, before, name, after in _FUNCTION.findall(self.text)
        ]

    @cached_property
    def files(self) -> dict[str, str]:
        """The paths that its debugging information names, by node."""
        return {
            node: os.path.join(_unescape(folder), _unescape(name))
            for node, name, folder in _FILE.findall(self.text)
        }

    def lines_with(self, pattern: str) -> list[str]:
        """The lines in which `pattern` matches, outside any string."""
        wanted = re.compile(pattern)
        if not wanted.search(self.text):
            return []
        emptied = (_STRING.sub('""', line) for line in self.text.split("\n"))
        return [line for line in emptied if wanted.search(line)]

    def position(self, text: str) -> tuple[str, int] | None:
        """The file and line of an instruction or a global, if the IR says."""
        link, line = re.search(r"!dbg (!\d+)", text), None
        for _ in range(3):  # at most a location, its scope, and that scope's file
            node = link and re.search(rf"^{link[1]} = (.*)", self.text, re.MULTILINE)
            if not node:
                return None
            fields = _STRING.sub('""', node[1])
            line = line or re.search(r"\bline: (\d+)", fields)
            file = re.search(r"\bfile: (!\d+)", fields)
            if line and file and file[1] in self.files:
                return self.files[file[1]], int(line[1])
            link = re.search(r"\b(?:scope|var): (!\d+)", fields)
        return None
