"""The class's page and each student's. They hold no script, and load nothing."""

from chanlab.classroom.pages.causes import Causes
from chanlab.classroom.pages.overview import comparisons, for_class
from chanlab.classroom.pages.student import for_student

__all__ = ["Causes", "comparisons", "for_class", "for_student"]
