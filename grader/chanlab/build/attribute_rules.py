"""The rule against attributes that turn a sanitizer off, judged on clang's syntax tree.

The IR cannot decide it, since no_sanitize("shift") leaves no trace there. Printing the tree takes
another run of the compiler, so it is done only for a source that spells one of these attributes.
harness/confine/attribute_names.h makes the compiler stop at those words.
"""

import re

from chanlab.build import symbol_rules
from chanlab.build.ir_rules import UNCHECKED, Violation

_SPELLED = re.compile(r"^(.*):(\d+):\d+: error: attempt to use a poisoned identifier$", re.M)
_ATTRIBUTE = re.compile(r"^[ |`-]*(NoSanitize|Naked|DisableSanitizerInstrumentation)Attr ", re.M)
_FUNCTION = re.compile(r"^[ |`-]*FunctionDecl [^'\n]* (\S+) '", re.M)


def may_apply(errors: str) -> bool:
    """Whether the compiler stopped at the name of such an attribute."""
    return _SPELLED.search(errors) is not None


def violation(tree: str, errors: str) -> Violation | None:
    """None if those words turn out to be the names of variables or the like."""
    found, spelled = _ATTRIBUTE.search(tree), _SPELLED.search(errors)
    if not found or not spelled:
        return None
    what = "no_sanitize"
    if found[1] != "NoSanitize":
        function = symbol_rules.source_name(_FUNCTION.findall(tree, 0, found.start())[-1])
        what = f"an attribute that turns the sanitizers off for `{function}`"
    return Violation(
        f"{what} may not be used in a solution", UNCHECKED, (spelled[1], int(spelled[2]))
    )
