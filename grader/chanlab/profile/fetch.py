"""Getting the bytes of a profile, from a file or from a running program."""

import os
import re
import sys
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

from chanlab.profile.read import LARGEST
from chanlab.report.text import clip, count, harmless
from chanlab.system.errors import ChanlabError

_DEFAULT_SECONDS = 30  # of a CPU profile, here and in Go
_PATIENCE = 60  # seconds, on top of those that the profile takes
_HOST_AND_PORT = re.compile(r"([\w.-]*|\[[\da-fA-F:]+\]):\d+(/.*)?")


def _url(source: str) -> str | None:
    """As with `go tool pprof`, http:// may be left out, and so may a host that is this one."""
    if os.path.exists(source):
        return None
    if _HOST_AND_PORT.fullmatch(source):
        return f"http://{'127.0.0.1' if source.startswith(':') else ''}{source}"
    if "://" in source and not source.startswith(("http://", "https://")):
        raise ChanlabError(f"{source} is not a file, and not an http:// or https:// address.")
    return source if "://" in source else None


def _download(url: str, seconds: int | None) -> bytes:
    parts = urlsplit(url)
    if parts.path.rstrip("/") in ("", "/debug/pprof"):
        root = f"{parts.scheme}://{parts.netloc}/debug/pprof"
        choices = "".join(f"\n  {root}/{name}" for name in ("goroutine", "profile", "heap"))
        raise ChanlabError(f"Say which profile. `profile` is the CPU's.{choices}")
    query = dict(parse_qsl(parts.query))
    query.pop("debug", None)  # an address copied from the browser asks for text
    if seconds:
        query["seconds"] = str(seconds)
    usual = _DEFAULT_SECONDS if parts.path.endswith("/profile") else 0
    wait = int(query["seconds"]) if query.get("seconds", "").isdecimal() else usual
    if wait:
        sys.stderr.write(f"Profiling for {count(wait, 'second')}...\n")
    direct = build_opener(ProxyHandler({}))  # a proxy cannot reach this machine's loopback
    address = parts._replace(query=urlencode(query)).geturl()
    with direct.open(address, timeout=wait + _PATIENCE) as response:
        packed: bytes = response.read(LARGEST + 1)
    return packed


def _from_url(url: str, seconds: int | None) -> bytes:
    try:
        return _download(url, seconds)
    except HTTPError as error:
        is_text = error.headers.get_content_type() == "text/plain"
        said = error.read(1000).decode(errors="replace").strip() if is_text else error.reason
        raise ChanlabError(f"{url} answered {error.code}: {harmless(clip(said, 200))}") from None
    except URLError as error:
        raise ChanlabError(
            f"Cannot reach {url}: {getattr(error.reason, 'strerror', None) or error.reason}.\n"
            "Is the program running, and did it call pprof_serve with this port?"
        ) from None
    except (OSError, HTTPException, ValueError, OverflowError) as error:
        raise ChanlabError(f"No profile came from {url}: {harmless(str(error))}") from None


def fetch(source: str, seconds: int | None) -> bytes:
    if url := _url(source):
        return _from_url(url, seconds)
    if not os.path.exists(source) or os.path.isdir(source):
        raise ChanlabError(f"There is no file {source}.")
    if seconds:
        raise ChanlabError("--seconds is for a running program's address, not for a file.")
    with open(source, "rb") as file:
        return file.read(LARGEST + 1)
