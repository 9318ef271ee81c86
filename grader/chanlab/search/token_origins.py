"""Where the source behind a token was, so that `chanlab replay` needs only the token."""

import json
import os
from typing import Any

from chanlab.search.tokens import FINGERPRINT_DIGITS
from chanlab.system import cache, files


def remember(fingerprint: str, origin: dict[str, Any]) -> None:
    folder = cache.folder(f"origins/{fingerprint[:FINGERPRINT_DIGITS]}")
    text = json.dumps(origin)
    files.write_whole(folder / f"{cache.digest([text])}.json", text.encode())


def recall(fingerprint: str) -> list[dict[str, Any]]:
    """Newest first. The same source may have been in several places."""
    paths = (cache.folder("origins") / fingerprint).glob("*.json")
    return [json.loads(path.read_text()) for path in sorted(paths, key=os.path.getmtime)[::-1]]
