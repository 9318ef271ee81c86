"""From the bytes of a profile to stacks that have one value each."""

import gzip
import io
import zlib
from collections import Counter
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import DecodeError

from chanlab.profile.schema import ProfileMessage
from chanlab.report.text import harmless
from chanlab.system.errors import ChanlabError

LARGEST = 256 << 20  # bytes, packed or not


@dataclass(frozen=True, order=True)
class Frame:
    function: str
    file: str = ""
    line: int = 0


@dataclass(frozen=True)
class Profile:
    type: str  # what the values measure, such as "inuse_space"
    unit: str
    types: tuple[str, ...]  # all that it could have been
    duration: int  # nanoseconds, or 0
    stacks: dict[tuple[Frame, ...], int]  # innermost frame first; a value is never 0

    @property
    def total(self) -> int:
        """As in pprof, what shrank in a profile of changes counts as much as what grew."""
        return sum(map(abs, self.stacks.values()))


def _frames(location: Any, functions: dict[int, tuple[str, str]]) -> list[Frame]:
    """Several if calls were inlined. Without symbols, the address has to do."""
    frames = [Frame(*functions[line.function_id], line.line) for line in location.line]
    return frames or [Frame(hex(location.address))]


def _choose(types: tuple[str, ...], preferred: str, wanted: str | None) -> int:
    if wanted is None:
        return types.index(preferred) if preferred in types else len(types) - 1
    if wanted not in types:
        raise ChanlabError(f"This profile has no {wanted}. --type can be: {', '.join(types)}.")
    return types.index(wanted)


def _resolve(message: Any, wanted: str | None) -> Profile:
    """Raises LookupError if the message refers to something that it does not hold."""
    text = {
        index: harmless(raw.decode(errors="replace"))
        for index, raw in enumerate(message.string_table)
    }
    types = tuple(text[one.type] for one in message.sample_type)
    column = _choose(types, text[message.default_sample_type], wanted)
    unit = text[message.sample_type[column].unit]
    functions = {one.id: (text[one.name] or "?", text[one.filename]) for one in message.function}
    locations = {one.id: _frames(one, functions) for one in message.location}
    sums: Counter[tuple[Frame, ...]] = Counter()
    for sample in message.sample:
        stack = tuple(frame for place in sample.location_id for frame in locations[place])
        sums[stack or (Frame("(no stack)"),)] += sample.value[column]
    stacks = {stack: value for stack, value in sums.items() if value}
    return Profile(types[column], unit, types, message.duration_nanos, stacks)


def read(packed: bytes, source: str, wanted: str | None = None) -> Profile:
    """`source` names it in errors, and `wanted` is a sample type."""
    if not packed:
        raise ChanlabError(
            f"{source} is empty. A CPU profile is written by pprof_stop_cpu(), or when its program "
            "exits normally."
        )
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(LARGEST + 1)
        if max(len(packed), len(unpacked)) > LARGEST:
            raise ChanlabError(f"{source} is too large: the limit is {LARGEST >> 20} MB.")
        return _resolve(ProfileMessage.FromString(unpacked), wanted)
    except EOFError:
        raise ChanlabError(f"{source} is cut short. Is it still being written?") from None
    except gzip.BadGzipFile, zlib.error, DecodeError, LookupError:
        raise ChanlabError(
            f"{source} is not a pprof profile, or is damaged. Give a file that a program wrote "
            "with gopprof.h, or an address such as localhost:6060/debug/pprof/heap."
        ) from None
