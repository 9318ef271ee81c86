"""Comparing names as people type them."""

import unicodedata


def folded(name: str) -> str:
    """The same for any case, spacing or form of an accent."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
