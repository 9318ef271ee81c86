"""The rules that keep a solution from touching its tests or evading the checks, judged on IR."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from chanlab.build import symbol_rules, toolchain
from chanlab.build.ir import Global, Module

UNCHECKED = "It would hide mistakes from the checks. Remove it, and mend what they then find."
_ASSEMBLY = "The checks cannot see what it does. Write it in C."
_HARNESS = "That name belongs to the harness or to a sanitizer."
_RUNS_UNCALLED = "Your code must run only when the tests call it. Use an initialiser, or once_do."

# The compiler, the linker or the runner gives names like these a meaning.
_RESERVED = re.compile(
    r"__(tsan|asan|ubsan|lsan|sanitizer|sancov|interceptor|llvm|wrap|real)_.*|llvm\..*"
    r"|chanlab_(test_.*|(con|de)structors(_end)?|no_function)|__(start|stop)_asan_.*"
)
_FROM_THE_LINKER = ("__start_", "__stop_", "_GLOBAL_OFFSET_TABLE_")
_PLAIN_NAME = re.compile(r"([\w$]|[^\0-\x7f])+")  # an asm label can make any other
_KEPT_BY_ATTRIBUTE = ("llvm.used", "llvm.compiler.used", "llvm.global.annotations")
_RUN_BY_LOADER = {"llvm.global_ctors": "a constructor", "llvm.global_dtors": "a destructor"}
_MACHINE = re.compile(r"llvm\.(eh\.|(read|write)_(volatile_)?register|read\w+counter|x86\.rd).*")


@dataclass(frozen=True)
class Violation:
    message: str
    advice: str
    position: tuple[str, int] | None = None
    word: str = ""  # to look for in the source, if there is no position


def _banned(what: str, advice: str, position: tuple[str, int] | None, word: str = "") -> Violation:
    return Violation(f"{what} may not be used in a solution", advice, position, word)


def _definition(one: Global, module: Module, runner: toolchain.Runner) -> Iterator[Violation]:
    def banned(what: str, advice: str) -> Violation:
        return _banned(what, advice, module.position(one.text), one.name)

    name = symbol_rules.source_name(one.name)
    if one.name in _RUN_BY_LOADER:
        named = re.findall(r"@(\w+)", one.text)[:1]
        functions = (g for g in module.globals if g.name in named)
        position = next((module.position(g.text) for g in functions), None)
        yield _banned(_RUN_BY_LOADER[one.name], _RUNS_UNCALLED, position)
    elif one.name in _KEPT_BY_ATTRIBUTE and not one.is_function:
        return
    elif _RESERVED.fullmatch(one.name) or (
        one.name in runner.own and symbol_rules.is_go_h(one.name)
    ):
        advice = f"{_HARNESS} Give yours another name."
        yield Violation(
            f"`{name}` may not be defined here", advice, module.position(one.text), name
        )
    elif re.search(r"(^| )ifunc ", one.text):
        yield banned("an ifunc", _RUNS_UNCALLED)
    elif ' section ""' in one.text or re.search(r'section(-name)?"=', one.attributes):
        yield banned("a section of its own", "The linker's sections are the harness's to lay out.")


def _use(one: Global, runner: toolchain.Runner) -> Iterator[Violation]:
    if _MACHINE.fullmatch(one.name):
        yield _banned("a builtin that reaches the processor's own state", _ASSEMBLY, None)
    elif one.name.startswith(("llvm.", "__ubsan_handle_", "__asan_handle_no_return")):
        return  # the compiler's own doing
    elif (
        _RESERVED.fullmatch(one.name)
        or one.name.startswith(_FROM_THE_LINKER)
        or (one.name in runner.own and not symbol_rules.is_go_h(one.name))
    ):
        yield Violation(f"`{one.name}` may not be used here", _HARNESS, None, one.name)


def _has_odd_name(one: Global) -> bool:
    """The compiler makes up names with dots, but only for its builtins and for private data."""
    if _PLAIN_NAME.fullmatch(one.name) or one.name.startswith("llvm."):
        return False
    is_private_data = not one.is_function and one.text.startswith(("private ", "internal "))
    return not (is_private_data and _PLAIN_NAME.fullmatch(one.name.replace(".", "_")))


def violations(
    module: Module, runner: toolchain.Runner, may_read: Callable[[str], bool]
) -> Iterator[Violation]:
    """`may_read` says whether a file is one that the solution could have included."""
    for line in module.lines_with(r' asm [a-z ]*"'):
        yield _banned("assembly", _ASSEMBLY, module.position(line), "asm")
    for line in module.lines_with(r" addrspace\(")[:1]:
        yield _banned("an address space", UNCHECKED, module.position(line), "address_space")
    for one in module.globals:
        yield from _definition(one, module, runner) if one.defined else _use(one, runner)
        if _has_odd_name(one):
            advice = "Remove the asm label or the attribute that renames it."
            position, word = module.position(one.text), one.name.partition(".")[0]
            yield _banned("a symbol that is not a C name", advice, position, word)
    # Reports show the lines that debugging information names.
    if not all("\0" not in f and may_read(os.path.normpath(f)) for f in module.files.values()):
        advice = "Remove the #line or #include that names it."
        yield _banned("a file from outside the lab", advice, None, "line")
