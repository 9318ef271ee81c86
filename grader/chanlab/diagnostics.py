"""Turns clang's output into one short message for each mistake, at the learner's own line."""

import re
from dataclasses import replace

from chanlab.result import Diagnostic
from chanlab.sources import Sources
from chanlab.toolchain import INCLUDE

_LINE = re.compile(r"^(.+?):(\d+):(\d+): (fatal error|error|warning|note): (.*)$", re.MULTILINE)
_UNPLACED = re.compile(r"^(?:fatal )?error: (.*byte order mark.*)$", re.MULTILINE)

_RECEIVE = (
    "A receive needs the address of a variable of the channel's element type, as in "
    "chan_recv(c, &value), or NULL to drop the value."
)
_GO_POINTER = (
    "The second argument must be a pointer. To give a goroutine its own copy of a value, use "
    "go_copy(fn, value); to share a variable, use go(fn, &variable)."
)
_FUNCTION = "The function must take one pointer, as in `static void work(void *arg)`."
_NOT_A_CHANNEL = (
    "The first argument must be a channel, declared as chan(T). Pass the channel itself, with no "
    "&. Inside a goroutine, first give the void * its type: chan(int) c = arg;"
)

# What to say in place of clang's words: (macro being expanded, clang's message, ours).
_REWORDINGS = (
    ("CHANLAB_(ELEMENT|CHAN|TYPED)", "called object type '(.*?)'", _NOT_A_CHANNEL),
    ("CHANLAB_INTO", "static.assert", _RECEIVE),
    ("CHANLAB_FN", "too (many|few) arguments|not a function", _FUNCTION),
    ("CHANLAB_GO_COPY", "incompatible", f"{_FUNCTION} It gets a pointer to its copy of the value."),
    (
        "CHANLAB_DEFER",
        "incompatible (integer|type)|passing '\\w+' to",
        "This needs a pointer: add &.",
    ),
    ("CHANLAB_(FN|POINTER)", "integer to pointer|incompatible type|to parameter of", _GO_POINTER),
)

# What to add to clang's words: (clang's message, advice).
_ADVICE = (
    (
        r"passing '(\w+)'.* to parameter of incompatible type '\1 \*'",
        "It needs the address, so that everyone works on the same one: add &.",
    ),
    (r"implicit declaration|undeclared function", "Check its spelling, and the #include lines."),
    (r"conflicting types for", "Keep the function's first line as the lab's header declares it."),
    (r"undeclared identifier 'chan_make'", "Write it as a call: chan_make(int, 0)."),
    (r"too few arguments provided to function-like macro", "docs/go-h.md shows each call's form."),
    (r"bypasses initialization of variable with __attribute__\(\(cleanup", "Put { } around it."),
)


def _plain(message: str) -> str:
    """Hides how chan(T) is made, and clang's bookkeeping."""
    message = re.sub(r" \(aka '[^']*'\)| \[-W[^\]]*\]$", "", message)
    channel = r"typeof ?\(typeof ?\(([^()]*)\) \*\(\*\)\(struct chanlab_chan \*\)\)"
    return re.sub(channel, r"chan(\1)", message)


def _reword(message: str, macros: str) -> str:
    for macro, pattern, ours in _REWORDINGS:
        if re.search(macro, macros) and re.search(pattern, message):
            return ours
    sent = re.search(r"with an expression of (?:incompatible )?type '([^']*)'", _plain(message))
    if sent and re.search("CHANLAB_(ON_)?SEND", macros):
        held = re.search(r"initializing '[^']*' \(aka '([^']*)'\)", message)
        holds = f"holds {held[1]}" if held else "holds another type"
        return f"This channel {holds}, but the value sent is of type {sent[1]}."
    return _plain(message)


def parse(output: str, sources: Sources) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    matches = list(_LINE.finditer(output))
    for index, (file, line, column, severity, message) in enumerate(m.groups() for m in matches):
        if severity == "note" or (severity == "warning" and file.startswith(str(INCLUDE))):
            continue
        macros = ""
        for note in matches[index + 1 :]:
            if note[4] != "note":
                break
            macros += note[5]
        advice = next(
            (text for pattern, text in _ADVICE if re.search(pattern, _plain(message))), ""
        )
        diagnostic = Diagnostic(
            "warning" if severity == "warning" else "error",
            _plain(message) if advice else _reword(message, macros),
            sources.place(file, int(line), int(column)),
            advice,
        )
        # A macro uses its argument several times, and clang objects to each.
        if not any(_same_line(diagnostic, earlier) for earlier in found):
            found.append(diagnostic)
    for message in _UNPLACED.findall(output):
        found.append(Diagnostic("error", message, advice="Save the file as UTF-8."))
    return found


def _same_line(a: Diagnostic, b: Diagnostic) -> bool:
    if not a.place or not b.place:
        return False
    return a.severity == b.severity and replace(a.place, column=0) == replace(b.place, column=0)
