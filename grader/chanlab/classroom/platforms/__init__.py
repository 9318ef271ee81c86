"""Bundles that grade an assignment on a course platform. See docs/instructors/platforms.md."""

# Each is a module here, with what `Platform` in bundle.py lists.
NAMES = ("gradescope", "prairielearn", "autolab", "classroom50")
