"""Taking the tests' source out of a result, so that nothing made from it can show any."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from chanlab.result import Place, TestResult

STAND_IN = "(a line of a hidden test)"


def without_test_source(result: TestResult) -> TestResult:
    copies: dict[int, Any] = {}  # by identity, since that is how an Object is known
    own_files: set[str] = set()

    def copy(value: Any) -> Any:
        if id(value) not in copies:
            copies[id(value)] = make_copy(value)
        return copies[id(value)]

    def make_copy(value: Any) -> Any:
        if isinstance(value, Place) and value.own:
            own_files.add(value.file)
            return value
        if isinstance(value, Place):
            return replace(value, text=STAND_IN)
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{f.name: copy(getattr(value, f.name)) for f in fields(value)})
        if isinstance(value, tuple):
            return tuple(map(copy, value))
        if isinstance(value, dict):
            return {key: copy(one) for key, one in value.items()}
        return value

    safe: TestResult = copy(result)
    if not safe.failure:
        return safe
    sources = {f: lines if f in own_files else () for f, lines in safe.failure.sources.items()}
    return replace(safe, failure=replace(safe.failure, sources=sources))
