"""The names of months, and of morning and afternoon, in any language that Babel has."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

lazy import babel
lazy from babel import localedata

from chanlab.classroom.assign.names import folded

_FILLERS = {"at", "of", "on", "st", "nd", "rd", "th", "t"}  # of an English date


def spaced(text: str) -> str:
    """Its words and numbers with a space around each, so that `in` finds only whole ones."""
    parts = re.findall(r"\d+|[^\s\d.,:;/()'\"\-\u060c]+", folded(text))
    return f" {' '.join(str(int(part)) if part.isdecimal() else part for part in parts)} "


def words(text: str) -> set[str]:
    return {part for part in spaced(text).split() if not part.isdecimal()}


@dataclass(frozen=True, eq=False)
class Language:
    """Each name is as `spaced` gives it."""

    months: dict[str, int]
    weekdays: frozenset[str]
    periods: dict[str, int]  # the hour at which each begins


@cache
def _language(code: str) -> Language:
    locale = babel.Locale.parse(code)
    forms = [(use, width) for use in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    months = {spaced(name): n for use, w in forms for n, name in locale.months[use][w].items()}
    periods = {
        spaced(name): hour
        for width in ("wide", "abbreviated")
        for period, hour in (("am", 0), ("pm", 12), ("afternoon1", 12), ("evening1", 12))
        if (name := locale.day_periods["format"][width].get(period))
    }
    return Language(
        {name: month for name, month in months.items() if words(name)},
        frozenset(spaced(name) for use, w in forms for name in locale.days[use][w].values()),
        periods | {" am ": 0, " a m ": 0, " pm ": 12, " p m ": 12},
    )


@cache
def _every_language() -> list[Language]:
    return [_language(code) for code in sorted(localedata.locale_identifiers()) if "_" not in code]


@dataclass(frozen=True)
class Reading:
    language: Language
    month: int | None
    rest: str  # the text without the month's name


@lru_cache(maxsize=1024)  # a class has few dates, and trying every language is slow
def readings(text: str) -> list[Reading]:
    """Those that explain the most of its words. Polish and Croatian both have a `listopad`, in
    different months, but their weekdays differ."""
    text, english = spaced(text), _language("en")
    known = words(" ".join([*english.months, *english.weekdays, *english.periods])) | _FILLERS
    scored = []
    for language in [english] if words(text) <= known else _every_language():
        for name in ["", *(name for name in language.months if name in text)]:
            rest = text.replace(name, " ", 1) if name else text
            weekday = max((len(day) for day in language.weekdays if day in rest), default=0)
            reading = Reading(language, language.months.get(name), rest)
            scored.append(((bool(name), len(name) + weekday), reading))
    best = max(score for score, _ in scored)
    return [reading for score, reading in scored if score == best]
