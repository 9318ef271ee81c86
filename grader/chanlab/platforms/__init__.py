"""Bundles that grade an assignment on a course platform. docs/platforms.md describes them."""

# Each is a module here, with what `Platform` in bundle.py lists.
NAMES = ("gradescope", "prairielearn", "autolab", "classroom50")
