"""A failure as one page that needs nothing else: words, a diagram, and the state at each step.

Python works out all that is shown (model.py). The scripts only place it and step through it.
"""

import base64
import hashlib
import html
import json
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from xml.etree.ElementTree import tostring

from chanlab.model.result import Failure, Place, TestResult
from chanlab.report import failure as report
from chanlab.report import story, text
from chanlab.report.picture import summary
from chanlab.report.picture.diagram import diagram_of
from chanlab.report.picture.timeline import Timeline
from chanlab.report.redaction import without_source
from chanlab.system.errors import ChanlabError

_SIGNATURE = "<!doctype html><!-- a chanlab picture -->"


def _asset(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")


def _allowed(code: str) -> str:
    """For the page's policy, which lets nothing else run or load."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def _cleaner(failure: Failure) -> Callable[[str], str]:
    """Makes control characters visible, and shortens each file's path to its name."""
    names = {f"{text.short_paths(f)}:": f"{story.file_name(Place(f, 0))}:" for f in failure.sources}

    @cache
    def clean(words: str) -> str:
        for path in sorted(names, key=len, reverse=True):
            words = words.replace(path, names[path])
        return "\n".join(map(text.harmless, words.split("\n")))

    return clean


def page(result: TestResult, hint: str = "") -> str:
    """`hint` is the lab's advice for this verdict. A hidden test's source is left out."""
    result = without_source(result) if result.hidden else result
    failure = result.failure or Failure("pass", "no schedule failed")
    timeline = Timeline(failure)
    clean = _cleaner(failure)
    header = summary.header(result, timeline, hint)
    for element in header.iter():
        element.text = clean(element.text or "")
    diagram = asdict(
        diagram_of(timeline),
        dict_factory=lambda fields: {k: clean(v) if isinstance(v, str) else v for k, v in fields},
    )
    told = "\n".join(clean(line.text) for line in report.explain(result, hint, whole=True))
    style, script = _asset("page.css"), _asset("diagram.js") + _asset("page.js")
    return _SIGNATURE + Template(_asset("page.html")).substitute(
        title=html.escape(text.harmless(f"{result.verdict}: {result.name}")),
        policy=f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}",
        style=style,
        summary=tostring(header, encoding="unicode", method="html"),
        report=html.escape(told),
        data=json.dumps(diagram, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
    )


def check_destination(path: Path) -> None:
    """Refuses a path where a page would be a surprise, or would take the place of other work."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ChanlabError(
            f"The picture is a web page, so give it a name like bug.html, not {path}."
        )
    try:
        if not path.exists():
            return
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(_SIGNATURE)) in (b"", _SIGNATURE.encode()):
                    return
    except OSError as error:
        raise ChanlabError(f"Cannot read {path}: {error.strerror}.") from error
    raise ChanlabError(
        f"{path} exists, and is not a picture that chanlab made. Choose another name."
    )


def save(result: TestResult, path: Path, hint: str = "") -> None:
    check_destination(path)
    try:
        path.write_text(page(result, hint), encoding="utf-8")
    except OSError as error:
        raise ChanlabError(f"Cannot write {path}: {error.strerror}.") from error
