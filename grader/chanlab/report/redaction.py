"""Taking source out of a result, so that nothing made from it can show any."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from typing import Any

from chanlab.model.result import Place, TestResult

STAND_IN = "(a line of a hidden test)"


def without_source(
    result: TestResult,
    is_shown: Callable[[str], bool] = lambda file: False,
    reword: Callable[[str], str] = str,
) -> TestResult:
    """Keeps the learner's own source, and that of files for which `is_shown`. Every string goes
    through `reword` first."""
    copies: dict[int, Any] = {}  # by identity, since that is how an Object is known
    own: set[str] = set()

    def is_kept(file: str) -> bool:
        return file in own or is_shown(file)

    def copy(value: Any) -> Any:
        if type(value) is str:
            return reword(value)
        if value is None or isinstance(value, int | float | Enum):
            return value
        if id(value) not in copies:
            copies[id(value)] = make_copy(value)
        return copies[id(value)]

    def make_copy(value: Any) -> Any:
        if isinstance(value, Place):
            file = copy(value.file)
            own.update([file] * value.own)
            return replace(value, file=file, text=value.text if is_kept(file) else STAND_IN)
        if is_dataclass(value) and not isinstance(value, type):
            return type(value)(**{f.name: copy(getattr(value, f.name)) for f in fields(value)})
        if isinstance(value, dict):
            return {copy(key): copy(one) for key, one in value.items()}
        return tuple(map(copy, value))

    safe: TestResult = copy(result)
    if not safe.failure:
        return safe
    sources = {file: lines if is_kept(file) else () for file, lines in safe.failure.sources.items()}
    return replace(safe, failure=replace(safe.failure, sources=sources))
