"""One student's marks as JUnit XML. It has no timings, so the same work gives the same bytes."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from chanlab.classroom.grading.marks import Marks, StepMarks, number
from chanlab.report.text import harmless


def _legal(text: str) -> str:
    """XML cannot hold control characters, or these two."""
    return "\n".join(map(harmless, text.split("\n"))).translate({0xFFFE: "?", 0xFFFF: "?"})


def _properties(parent: Element, **values: str) -> None:
    holder = SubElement(parent, "properties")
    for name, value in values.items():
        if value:
            SubElement(holder, "property", name=name, value=value)


def _suite(student: str, step: StepMarks) -> Element:
    name = _legal(f"{student}.{step.step.id}")
    suite = Element("testsuite", name=name, tests=str(len(step.step.tests)))
    _properties(suite, score=number(step.score), max_score=number(step.step.points))
    for test in step.tests:
        case = SubElement(suite, "testcase", classname=name, name=test.name)
        _properties(case, verdict=test.verdict, schedules=str(test.schedules), replay=test.replay)
        if not test.passed:
            failure = SubElement(case, "failure", type=test.verdict, message=_legal(test.message))
            failure.text = _legal(test.report)
    for unrun in () if step.tests else step.step.tests:
        case = SubElement(suite, "testcase", classname=name, name=unrun.name)
        kind = "error" if step.score is None else "failure"
        SubElement(case, kind, type=step.verdict, message=_legal(step.error or step.why))
    for kind in ("failure", "error"):
        suite.set(f"{kind}s", str(len(suite.findall(f"testcase/{kind}"))))
    return suite


def as_xml(student: str, marks: Marks) -> bytes:
    root = Element("testsuites", name=_legal(student))
    root.extend([_suite(student, step) for step in marks.steps])
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"
