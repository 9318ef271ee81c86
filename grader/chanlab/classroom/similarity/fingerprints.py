"""A file as a set of hashes, which does not depend on the order of independent parts.

A statement gives one hash for its form, one for its form with the condition that it depends on,
and one for each earlier statement that last used one of its variables. These are the nodes and
edges of a rough program dependence graph.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator

from chanlab.classroom.similarity import syntax
from chanlab.classroom.similarity.syntax import Definition, Statement


def features(definition: Definition) -> Iterator[tuple[Statement, list[str]]]:
    last_use: dict[str, str] = {}
    for statement in definition.statements:
        found = [statement.form]
        if statement.within:
            found.append(f"{statement.form} within {statement.within}")
        earlier = {last_use[name] for name in statement.variables if name in last_use}
        found += (f"{statement.form} after {form}" for form in sorted(earlier))
        last_use |= dict.fromkeys(statement.variables, statement.form)
        yield statement, found


def counted(definitions: Iterable[Definition]) -> Counter[str]:
    return Counter(one for part in definitions for _, found in features(part) for one in found)


def of(source: bytes) -> frozenset[int]:
    """A feature that comes three times gives three hashes."""
    counts = counted(syntax.definitions(source))
    return frozenset(
        zlib.crc32(f"{feature} {nth}".encode())
        for feature, times in counts.items()
        for nth in range(times)
    )
