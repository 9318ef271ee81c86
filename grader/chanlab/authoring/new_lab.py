"""Starting an instructor's own lab, as a copy of one in templates/."""

import os
import re

from chanlab.course.course import Course
from chanlab.course.lab import Lab
from chanlab.learner import scaffold
from chanlab.system import packing
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import KIT

TEMPLATES = KIT / "templates"
GO, PTHREADS = "template-go", "template-pthreads"


def new_lab(course: Course, name: str, template: str) -> Lab:
    if not re.fullmatch(r"([0-9]+-)?[a-z][a-z0-9-]{0,39}", name):
        raise ChanlabError(
            f"`{name}` cannot name a lab. Use small letters, digits and hyphens, as in `bank` or "
            "`20-bank`. The lab is made in the current folder."
        )
    if not TEMPLATES.is_dir():
        raise ChanlabError("This chanlab came with a handout, and has no templates for new labs.")
    lab = Lab(course.root / "labs" / name, course.root / "solutions" / name)
    namesakes = [other.folder for other in course.labs if other.short_name == lab.short_name]
    for folder in (lab.folder, lab.solutions, *namesakes):
        if os.path.lexists(folder):
            raise ChanlabError(f"{folder} exists, and was left as it is. Choose another name.")
    contents = {
        path.replace(template, name): content.replace(template.encode(), lab.short_name.encode())
        for half in ("labs", "solutions")
        for path, content in scaffold.files_under(TEMPLATES / half / template, TEMPLATES)
    }
    packing.write_new(course.root, contents)
    return lab
