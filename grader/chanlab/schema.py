"""Reading the TOML files that people write, and saying what is wrong with one."""

import difflib
import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from chanlab.errors import ChanlabError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Table = dict[str, Any]
Check = Callable[[Any], bool]
Kind = tuple[str, Check]  # the words that end "it must be ...", and the test of a value


def read_toml(path: Path) -> Table:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise ChanlabError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise ChanlabError(f"{path}: {error}") from error


def fault(path: Path, problem: str) -> ChanlabError:
    return ChanlabError(f"{path}: {problem}")


def check_format(path: Path, table: Table, newest: int) -> None:
    version = table.get("format")
    if isinstance(version, int) and version > newest:
        raise fault(path, f"format {version} needs a newer chanlab")


def check(
    path: Path, where: str, table: Table, known: Mapping[str, Kind], required: Collection[str] = ()
) -> None:
    """`where` names the table within the file."""
    for key in sorted(required):
        if key not in table:
            raise fault(path, f"{where} needs `{key}`: {known[key][0]}")
    for key, value in table.items():
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            cure = f"Did you mean `{close[0]}`?" if close else f"It takes: {', '.join(known)}."
            raise fault(path, f"{where} has an unknown key `{key}`. {cure}")
        description, is_valid = known[key]
        if not is_valid(value):
            raise fault(path, f"in {where}, `{key}` must be {description}")


def is_text(value: Any) -> bool:
    return isinstance(value, str)


def is_table(value: Any) -> bool:
    return isinstance(value, dict)


def is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < float("inf")


def list_of(is_valid: Check) -> Check:
    return lambda value: isinstance(value, list) and bool(value) and all(map(is_valid, value))


def table_of(is_valid: Check) -> Check:
    return lambda value: is_table(value) and all(map(is_valid, value.values()))


def exactly(number: int) -> Kind:
    return str(number), lambda value: value == number


def whole(low: int, high: int) -> Kind:
    words = f"a whole number from {low} to {high}"
    return words, lambda value: type(value) is int and low <= value <= high


TEXT: Kind = ("a string", is_text)
TEXTS: Kind = ("a list of strings", list_of(is_text))
AMOUNT: Kind = ("a number, 0 or more", is_amount)
SWITCH: Kind = ("true or false, without quotes", lambda value: isinstance(value, bool))
TABLE: Kind = ("a table", is_table)
TABLES: Kind = ("a list of tables", list_of(is_table))
