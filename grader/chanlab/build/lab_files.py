"""Which files a lab's code includes, as the compiler finds them. Handouts, bundles and grading
carry those files, wherever in the course they are."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from chanlab.build import compiler, inputs, toolchain
from chanlab.build.inputs import Inputs
from chanlab.build.toolchain import CHECKED_BUILDS, Sanitizer
from chanlab.course.lab import SKELETONS, Lab, Step
from chanlab.system import cache, processes, resources
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import INCLUDE


def course_root(lab: Lab) -> Path:
    return lab.folder.parents[1]


def name_in_course(lab: Lab, path: Path) -> str:
    """Such as labs/01-twice/twice.h. It begins with .. if the file is outside the course."""
    return os.path.relpath(path, course_root(lab))


def is_secret(lab: Lab, path: Path) -> bool:
    """Whether it is among the solutions and hidden tests, by its name or through a link."""
    solutions = lab.solutions.parent
    named = Path(os.path.normpath(path)).is_relative_to(solutions)
    return named or path.resolve().is_relative_to(solutions.resolve())


def options(lab: Lab, folder: Path, for_tests: bool) -> list[str]:
    """The compiler's options for a lab's file. `folder` is the lab's, or a relative path to it."""
    folders = [f"-I{INCLUDE}", f"-iquote{folder}", *[f"-iquote{folder}/tests"] * for_tests]
    return [f"-std={lab.std}", *toolchain.flags("LAB_WARNINGS"), *folders, f"--embed-dir={folder}"]


def fixed_sources(step: Step) -> list[Path]:
    """The C files that a solution is linked with."""
    return list(dict.fromkeys([*(test.source for test in step.tests), *step.lab.support]))


def interface(step: Step) -> list[Path]:
    """The files that a learner starts from: the lab's own headers and the step's skeletons."""
    lab = step.lab
    skeletons = [lab.folder / SKELETONS / name for name in step.files]
    headers = [path for path in lab.headers if path.parent == lab.folder]
    return [*headers, *filter(Path.is_file, skeletons)]


def _scan(lab: Lab, file: Path, sanitizer: Sanitizer) -> Inputs:
    """Paths are relative to the course, so that every copy of a course shares the answer."""
    root, name = course_root(lab), name_in_course(lab, file)
    command = [*compiler.command(sanitizer), *options(lab, lab.folder.relative_to(root), True)]
    command += ["-M", "-MG", "-xc", name]

    def compute() -> tuple[None, Inputs]:
        with resources.scratch_folder() as scratch:
            depfile, began = scratch / "files.d", time.time_ns()
            done = processes.run([*command, *inputs.depfile_options(depfile)], root)
            # An #error does not matter here. It is reported when the file is compiled.
            if compiler.hit_resource_limit(done) or not depfile.exists():
                raise toolchain.broken(f"The compiler could not read {file}.", done.stderr)
            return None, inputs.from_depfile(depfile, command, began, str(root))

    key = cache.digest([*command, cache.file_digest(file) or ""])
    return inputs.cached("includes", key, compute, root)[1]


def scanned(lab: Lab, files: Iterable[Path]) -> Inputs:
    """What compiling these files of the lab would read, under either sanitizer."""
    jobs = [(file, sanitizer) for file in files for sanitizer in CHECKED_BUILDS]
    found = inputs.combined(processes.each(lambda job: _scan(lab, *job), jobs))
    root = course_root(lab)
    return Inputs(
        frozenset(os.path.join(root, path) for path in found.read),
        {os.path.join(root, path): digest for path, digest in found.digests.items()},
        found.is_certain,
    )


def with_included(lab: Lab, files: Iterable[Path]) -> dict[str, Path]:
    """These files and all that they include, by their names in the course."""
    read = map(Path, sorted(filter(inputs.is_course_file, scanned(lab, files).read)))
    found = {name_in_course(lab, path): path for path in read if path.is_file()}
    if outside := [path for name, path in found.items() if name.startswith(f"..{os.sep}")]:
        raise ChanlabError(
            f"{lab.name} includes {os.path.normpath(outside[0])}, which is outside the course and "
            f"so cannot go with it. Move that file into {course_root(lab)}, and include it by a "
            "relative path."
        )
    editable = {name_in_course(lab, lab.folder / n) for step in lab.steps for n in step.files}
    for name, path in found.items():
        if name in editable or (path.parent / SKELETONS / path.name).exists():
            raise ChanlabError(
                f"{lab.name} includes {name}, which learners edit, and your copy may be solved. "
                "Declare what is needed in a header, and include that."
            )
    return found
