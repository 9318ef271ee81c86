"""Reading the TOML files that people write, and saying what is wrong with one."""

import difflib
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from chanlab.system.errors import ChanlabError

Table = dict[str, Any]
Check = Callable[[Any], bool]
Kind = tuple[str, Check]  # the words that end "it must be ...", and the test of a value

# What a line that is not TOML was likely meant to be. The first that matches gives the cure.
_TYPOS = {
    r"[\u2018-\u201e]": 'Use straight quotes, ", and not those of a word processor.',
    r"[\xa0\u200b\u3000]": "It has a special space, as from a web page. Type the line again.",
    r"^\{\\rtf": "This is rich text. Save it as plain text.",
    r"^```": "That is Markdown's. Remove the lines of backquotes.",
    r"\\": "Write / between folders, not \\.",
    r"""^\s*[^"'=\s]*([^\sA-Za-z0-9_="'-]|\s+[^\s=])[^="']*=""": "Put the name in quotes.",
    r"=\s*\d+[./]\d+[./]\d+": "Write a date as year-month-day: 2027-03-05.",
    r"=\s*\d{4}-": "Write a date as 2027-03-05, or with a 24-hour time as 2027-03-05 17:00.",
    r"=\s*\d+,\d": "Write a number with a point, as in 7.5, and with no comma.",
    r"=\s*[\d.]+\s*[%a-zA-Z]": "Write the number alone, with no unit.",
    r"(?i)=\s*(?!(?-i:true|false))(true|false|yes|no|on|off)\b": "Write true or false.",
    r"=\s*(?!true|false)\[?\s*[a-zA-Z]": "Put text in quotes.",
    r";": "Put commas between the items of a list, and nothing at the end of a line.",
}


def read_toml(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ChanlabError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1].strip()[:200]
        cure = next((cure for typo, cure in _TYPOS.items() if re.search(typo, line)), "")
        if error.msg.startswith("Cannot"):  # overwrite a value, or declare a table twice
            cure = "It is there twice. Keep one."
        raise fault(path, f"{error}\n  {line}\n{cure}".strip()) from error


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
    return f"{number}, without quotes", lambda value: value == number


def one_of(names: Collection[str]) -> Kind:
    return f"one of {', '.join(names)}", lambda value: is_text(value) and value.lower() in names


def whole(low: int, high: int) -> Kind:
    words = f"a whole number from {low} to {high}"
    return words, lambda value: type(value) is int and low <= value <= high


TEXT: Kind = ("a string", is_text)
TEXTS: Kind = ("a list of strings", list_of(is_text))
AMOUNT: Kind = ("a number, 0 or more", is_amount)
SWITCH: Kind = ("true or false, without quotes", lambda value: isinstance(value, bool))
TABLES: Kind = ("a list of tables", list_of(is_table))
