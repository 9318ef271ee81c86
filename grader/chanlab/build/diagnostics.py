"""Turns clang's output into one short message for each mistake, at the learner's own line."""

import re
from dataclasses import dataclass

from chanlab.build.sources import Sources
from chanlab.model.result import Diagnostic
from chanlab.system.kit import INCLUDE

_LINE = re.compile(r"^(.+?):(\d+):(\d+): (fatal error|error|warning|note): (.*)$", re.MULTILINE)
_UNPLACED = re.compile(r"^(?:fatal )?error: (.*byte order mark.*)$", re.MULTILINE)

# After one of these, clang has lost its place in the file, and what follows is mostly its guesses.
_DERAILING = re.compile(
    r"^expected |^unterminated|^unknown type name|^type specifier missing|^use of undeclared"
    r" identifier '(chan|true|false|bool|nullptr|[A-Z]\w*)'"
)

# How each macro is written, for a call with the wrong number of arguments.
_FORMS = {
    "go": "go(function, pointer)",
    "go_copy": "go_copy(function, value)",
    "defer": "defer(function, pointer)",
    "chan": "chan(int), with the type of its elements",
    "chan_make": "chan_make(type, size of the buffer), as in chan_make(int, 0)",
    "chan_send": "chan_send(c, value). A Token is sent as (Token){}",
    "chan_recv": "chan_recv(c, &variable), or chan_recv(c, nullptr) to drop the value",
    "on_send": "on_send(c, value)",
    "on_recv": "on_recv(c, &variable), or on_recv(c, nullptr) to drop the value",
    "on_recv_ok": "on_recv_ok(c, &variable, &ok)",
}

_HEADERS = {
    "<stdio.h>": "printf fprintf sprintf snprintf puts putchar stderr stdout",
    "<stdlib.h>": "malloc calloc realloc free exit abort abs qsort rand",
    "<string.h>": "memcpy memmove memset memcmp strlen strcmp strcpy strdup",
    "<assert.h>": "assert",
    "<unistd.h>": "sleep usleep close",
    '"todo.h"': "todo",
}
_WAITING = (
    "To wait for a goroutine, receive from a channel that it sends on, since no sleep is sure to "
    "be long enough. To let time pass, use time_sleep(SECOND)."
)
_USES_GO_H = re.compile(r"\bgo\.h\b|\b(go|go_copy|chan|chan_\w+)\(")
# Names that a user of go.h reaches for, where an #include is not the cure.
_INSTEAD = {"sleep": _WAITING, "usleep": _WAITING, "close": "A channel is closed by chan_close(c)."}

_ONE_POINTER = "The function must take exactly one pointer, as in `static void work(Job *job)`."
_NOT_BY_VALUE = (
    "The function must take a pointer, {} *. Then give it &variable to share, or a copy of its own "
    "with go_copy."
)
_SELECT = (
    "Each case of a chan_select is on_recv(c, &variable), on_recv_ok(c, &variable, &ok), "
    "on_send(c, value) or on_default."
)


@dataclass(frozen=True)
class _Complaint:
    """One thing that clang said."""

    message: str  # as _plain leaves it
    notes: str
    macros: tuple[str, ...]  # being expanded, outermost first
    code: str  # the learner's line
    uses_go_h: bool  # the file that has that line

    def within(self, macro: str) -> bool:
        return any(re.fullmatch(macro, name) for name in self.macros)

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.message)


def _plain(message: str) -> str:
    """Hides how chan(T) is made, and clang's bookkeeping."""
    element = r"'typeof ?\(\*\([^']*chanlab_chan \*\)0\)\)' \(aka ('[^']*')\)"
    message = re.sub(element, r"\1", message)
    message = re.sub(r" \(aka '[^']*'\)| \[-W[^\]]*\]$", "", message)
    channel = r"typeof ?\(typeof ?\(([^()]*)\) \*\(\*\)\(struct chanlab_chan \*\)\)"
    message = re.sub(channel, r"chan(\1)", message).replace("C++ built-in", "built-in")
    if "chan(" in message:
        message = re.sub(r"^incompatible (function )?pointer types", "mismatched types:", message)
    return re.sub(r"; did you mean '(char|int|long|short|void|do|for|if|else)'\?", "", message)


def _go_syntax(c: _Complaint) -> str | None:
    if c.says("expected expression|ordered comparison") and re.search(r"<-(?!\d)", c.code):
        return "C has no <-. Write chan_send(c, value) or chan_recv(c, &variable)."
    case = r"[(,]\s*default\b|\bdefault\b(?!\s*:)"  # and not the label of a switch
    if c.says("expected expression") and re.search(case, c.code):
        return "In a chan_select, the default case is written on_default."
    found = c.says(r"undeclared identifier '(\w+)'")
    return f"Write it as {_FORMS[found[1]]}." if found and found[1] in _FORMS else None


def _wrong_form(c: _Complaint) -> str | None:
    name = c.macros[0] if c.macros else ""
    miscounted = c.says("expected expression|arguments provided to function-like macro")
    called = re.search(rf"\b{name}\(\s*(\w+)\s*\(", c.code)
    if c.within("go|go_copy|defer") and called and (miscounted or c.says("not a function")):
        return (
            f"This calls {called[1]} here and now. Give {name} the function's name and its "
            f"argument, with a comma between them: {name}({called[1]}, argument)."
        )
    if c.within("go|go_copy") and c.says("left operand of comma|expression result unused"):
        return "A goroutine gets one argument. To pass more, put them in a struct."
    return f"Write it as {_FORMS[name]}." if miscounted and name in _FORMS else None


def _wrong_argument(c: _Complaint) -> str | None:
    """A function and its argument that do not fit, in go, go_copy, defer and the like."""
    if not c.within("CHANLAB_(FN|POINTER)"):
        return None
    if c.says("not a function"):
        return "The first argument must be the name of a function."
    if c.says("static.assert"):
        return "The function takes bool, but it must take a pointer or a channel."
    if c.says("too (many|few) arguments"):
        return f"{_ONE_POINTER} To pass more, put them in a struct."
    types = c.says(r"passing '([^']*)' to parameter of (?:incompatible )?type '([^']*)'")
    if not types:
        by_value = c.says(r"initializing 'const void \*' with .* type '([^']*)'")
        return _NOT_BY_VALUE.format(by_value[1]) if by_value else None
    given, taken = types.groups()
    if not re.search(r"\*$|^chan\(", taken):
        return f"The function takes {taken}, but it must take a pointer: {taken} *."
    if c.within("go_copy"):
        return (
            f"The function takes {taken}, but go_copy gives it a pointer to a copy, which is "
            f"{given}. Pass go_copy a value with no &, or pass a pointer or a channel with go."
        )
    if re.search(r"\*$|^chan\(", given):
        hint = " Is there an & too many?" if given in (f"{taken}*", f"{taken} *") else ""
        return f"The function takes {taken}, but it is given {given}.{hint}"
    copy = ", or give the goroutine its own copy with go_copy" if c.within("go") else ""
    return f"This needs a pointer, but is given {given}. Add & to share the variable{copy}."


def _wrong_channel_use(c: _Complaint) -> str | None:
    if c.within("CHANLAB_(ELEMENT|CHAN|TYPED)") and (found := c.says("called object type '(.*?)'")):
        cures = {
            r"chan\(.*\) \*": "Pass the channel itself, with no &.",
            r"void \*": "Give it its type first, as in: chan(int) c = arg;",
            r"(struct )?Ti(mer|cker) \*": "Its channel is its field c, as in t->c.",
        }
        cure = next((text for kind, text in cures.items() if re.fullmatch(kind, found[1])), "")
        return f"The first argument must be a channel, but it is {found[1]}. {cure}".strip()
    if c.says(r"called object type 'struct chanlab_case'"):
        return "on_default is written with no ( ) after it."
    if c.within("CHANLAB_INTO") and c.says("static.assert"):
        return (
            "A receive needs the address of a variable of the channel's element type, as in "
            "chan_recv(c, &value), or nullptr to drop the value."
        )
    sent = c.says(r"initializing '([^']*)' with an expression of (?:incompatible )?type '([^']*)'")
    if sent and c.within("CHANLAB_(ON_)?SEND") and sent[2] != "void":
        return f"This channel holds {sent[1]}, but the value sent is of type {sent[2]}."
    if c.says(r"passing 'chan\(.*' to parameter of type 'int'") and re.search(r"\bclose\(", c.code):
        return _INSTEAD["close"]
    if c.within("on_recv_ok") and c.says(r"parameter of type '(_B|b)ool \*'"):
        return "The last argument of on_recv_ok is the address of a bool, as in &ok."
    if c.within("chan_select") and c.says("struct chanlab_|expected expression"):
        return _SELECT
    return None


def _undeclared(c: _Complaint) -> tuple[str, str] | None:
    found = c.says(
        r"(?:declaration of|undeclared) (?:library )?function '(\w+)'"
        r"|(?:undeclared identifier|unknown type name) '(\w+)'(?!; did you mean)"
    )
    if not found:
        return None
    name = found[1] or found[2]
    header = next((file for file, names in _HEADERS.items() if name in names.split()), "")
    advice = (
        f"Add #include {header} at the top of the file."
        if header
        else "Check its spelling, that it is declared above this line, and the #include lines."
    )
    return f"`{name}` is not declared", _INSTEAD.get(name, advice) if c.uses_go_h else advice


# What to add to clang's words: (clang's message, advice).
_ADVICE = (
    (
        r"passing '(\w+)' to parameter of incompatible type '\1 \*'",
        "It needs the address, so that everyone works on the same one and not on a copy.",
    ),
    (r"^mismatched.*'chan\([^']*\)'.*'chan\([^']*\)'", "The two element types must be the same."),
    (r"conflicting types for", "Keep the function's first line as the lab's header declares it."),
    (r"type specifier missing", "Is a type left out here, or an #include line above?"),
    (r"unterminated function-like macro", "A ( on this line has no ) to match it."),
    (r"arguments provided to function-like macro", "docs/learners/go-h.md shows each call's form."),
    (r"bypasses initialization of variable with __attribute__\(\(cleanup", "Put { } around it."),
)


def _explain(c: _Complaint) -> tuple[str, str]:
    """The message to show, and advice or ""."""
    for reword in (_go_syntax, _wrong_form, _wrong_argument, _wrong_channel_use):
        if ours := reword(c):
            return ours, ""
    advice = next(
        (text for pattern, text in _ADVICE if re.search(pattern, c.message + c.notes)), ""
    )
    return _undeclared(c) or (c.message, advice)


def parse(output: str, sources: Sources) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    derailed: set[str] = set()
    matches = list(_LINE.finditer(output))
    for index, (file, line, column, severity, message) in enumerate(m.groups() for m in matches):
        in_kit = file.startswith(str(INCLUDE))
        if severity == "note" or (severity == "warning" and in_kit) or file in derailed:
            continue
        notes = ""
        for note in matches[index + 1 :]:
            if note[4] != "note":
                break
            notes += note[5]
        place = sources.place(file, int(line), int(column))
        macros = tuple(re.findall(r"macro '(\w+)'", notes))
        uses_go_h = any(map(_USES_GO_H.search, sources.lines[place.file]))
        complaint = _Complaint(_plain(message), notes, macros, place.text, uses_go_h)
        said, advice = _explain(complaint)
        diagnostic = Diagnostic(
            "warning" if severity == "warning" else "error", said, place, advice
        )
        if not any(_repeats(diagnostic, earlier) for earlier in found):
            found.append(diagnostic)
        if severity != "warning" and _DERAILING.search(message):
            derailed.add(file)
    for message in _UNPLACED.findall(output):
        found.append(Diagnostic("error", message, advice="Save the file as UTF-8."))
    return found


def _repeats(a: Diagnostic, b: Diagnostic) -> bool:
    """A macro uses its argument several times, and clang objects to each. It also objects to every
    use of a name that is not declared."""
    if not a.place or not b.place or a.severity != b.severity or a.place.file != b.place.file:
        return False
    return a.place.line == b.place.line or (
        a.message == b.message and a.message.endswith("is not declared")
    )
