"""Where the source behind a token was, so that `chanlab replay` needs only the token."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from chanlab.search.tokens import FINGERPRINT_DIGITS
from chanlab.system import cache, files


def _name(content: bytes) -> str:
    """A file is named by its content, so one that is damaged can be told."""
    return f"{cache.digest([content])}.json"


def _is_whole(path: Path) -> bool:
    return path.name == _name(path.read_bytes())


def remember(fingerprint: str, origin: dict[str, Any]) -> None:
    """A cache that is full or read-only must not cost the user a verdict."""
    content = json.dumps(origin).encode()
    folder = cache.root() / "origins" / fingerprint[:FINGERPRINT_DIGITS]
    with suppress(OSError):
        files.write_whole(folder / _name(content), content)


def recall(fingerprint: str) -> list[dict[str, Any]]:
    """Newest first. The same source may have been in several places."""
    paths = filter(_is_whole, (cache.root() / "origins" / fingerprint).glob("*.json"))
    return [json.loads(path.read_text()) for path in sorted(paths, key=os.path.getmtime)[::-1]]


def remove_damaged() -> list[Path]:
    damaged = [path for path in cache.root().glob("origins/*/*.json") if not _is_whole(path)]
    for path in damaged:
        path.unlink(missing_ok=True)
    return damaged
