"""The templates of this folder. Whatever is put into one is escaped."""

import jinja2

from chanlab.classroom.grading.marks import number
from chanlab.report.text import count, harmless

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("chanlab.classroom.pages", ""),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)
_templates.filters |= {"number": number, "harmless": harmless, "counted": count}


def render(template: str, **values: object) -> bytes:
    return _templates.get_template(template).render(values).encode(errors="backslashreplace")
