"""Failures that are slips in C, for which a lab's advice on its own subject would mislead."""

import re

from chanlab.model.result import Failure

UNSET = "unset"
KINDS = {
    UNSET,
    "use-after-return",
    "use-after-scope",
    "null-pointer",
    "wild-pointer",
    "stack-overflow",
}

# Memory that was never set holds 0xAA in every byte. These are the int and the int64_t that it
# makes, with the last digits open because a count or a sum may have been added since.
_LOOKS_UNSET = re.compile(
    r"was never initialised|actual: -(14316\d{5}|61489146912\d{8})$", re.MULTILINE
)


def kind(failure: Failure) -> str:
    """The failure's own kind, unless it comes from a variable that was given no value."""
    return UNSET if _LOOKS_UNSET.search(failure.message) else failure.kind
