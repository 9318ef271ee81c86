"""Classroom 50 runs this in the student's checkout. Any status but 0 means a broken grader."""

import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
KIT, COURSE = HERE / "kit", HERE / "course"
LIMITS = "@LIMITS@".split()

subprocess.run(["bash", KIT / "install.sh"], check=True)
subprocess.run(
    ["bash", KIT / "run.sh", "grade", "classroom50", COURSE, Path.cwd(), *LIMITS], check=True
)
