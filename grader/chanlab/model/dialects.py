"""The dialects of C that a program or a lab may be written in."""

DEFAULT = "gnu23"
NAMES = tuple(f"{base}{year}" for year in (23, 17, 11, 99, 89) for base in ("gnu", "c"))
