"""How a profile's values and places are written, in the table and in the flame graph alike."""

from chanlab.profile.read import Frame, Profile
from chanlab.report.text import short_paths

_SCALES = {
    "nanoseconds": (("s", 10**9), ("ms", 10**6), ("us", 10**3), ("ns", 1)),
    "bytes": (("GB", 1 << 30), ("MB", 1 << 20), ("kB", 1 << 10), ("B", 1)),
}
_MEANINGS = {
    "cpu": "CPU time",
    "goroutine": "Goroutines",
    "inuse_space": "Memory in use",
    "inuse_objects": "Blocks in use",
    "alloc_space": "Memory allocated, freed or not",
    "alloc_objects": "Blocks allocated, freed or not",
}


def amount(value: int, unit: str) -> str:
    for suffix, size in _SCALES.get(unit, ()):
        if abs(value) >= size:
            return f"{round(value / size, 2):g}{suffix}"
    return f"{value:,}"


def share(value: int, profile: Profile) -> str:
    return f"{value / profile.total:.1%}"


def place(frame: Frame) -> str:
    return f"{short_paths(frame.file)}:{frame.line}" if frame.file else ""


def is_of_changes(profile: Profile) -> bool:
    return bool(profile.duration) and profile.type.startswith(("inuse_", "goroutine"))


def headline(profile: Profile) -> str:
    what = _MEANINGS.get(profile.type, profile.type)
    values = profile.stacks.values()
    total = amount(sum(value for value in values if value > 0), profile.unit)
    if fall := -sum(value for value in values if value < 0):
        total = f"up {total} and down {amount(fall, profile.unit)}"
    elif is_of_changes(profile):
        total = f"up {total}"
    during = f" in {amount(profile.duration, 'nanoseconds')}" if profile.duration else ""
    return f"{what}: {total}{during}"
