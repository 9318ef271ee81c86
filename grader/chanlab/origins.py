"""Where the source behind a token was, so that `chanlab replay` needs only the token."""

import json
import os
import tempfile
from typing import Any

from chanlab import cache
from chanlab.tokens import FINGERPRINT_DIGITS


def remember(fingerprint: str, origin: dict[str, Any]) -> None:
    folder = cache.folder(f"origins/{fingerprint[:FINGERPRINT_DIGITS]}")
    text = json.dumps(origin)
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        file.write(text)
    os.replace(file.name, folder / f"{cache.digest([text])}.json")


def recall(fingerprint: str) -> list[dict[str, Any]]:
    """Newest first. The same source may have been in several places."""
    files = (cache.folder("origins") / fingerprint).glob("*.json")
    return [json.loads(path.read_text()) for path in sorted(files, key=os.path.getmtime)[::-1]]
