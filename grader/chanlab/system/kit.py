"""The kit: the files that ship with chanlab, in a checkout or inside an installed package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
IS_CHECKOUT = not (PACKAGE / "kit").is_dir()  # which a wheel has, for the harness and the labs
KIT = PACKAGE.parents[1] if IS_CHECKOUT else PACKAGE / "kit"
HARNESS = KIT / "harness"
INCLUDE = HARNESS / "include"
