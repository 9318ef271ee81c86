"""A made-up class for 09-pubsub, from the lab's model-written solutions and mistakes.

No two files are the same, or compile to the same code, so none is graded once for two students.
"""

import random
import re
from pathlib import Path

from chanlab.authoring import verify
from chanlab.build.references import alternatives_of, reference
from chanlab.course.lab import Lab, Step

# The files of each ten students, so that a sample is as hard as the class.
_MIX = ["right"] * 34 + ["wrong"] * 11 + ["broken"] * 3 + ["hanging"] * 2

_IDIOMS = {
    r"\bi\+\+": ["i++", "++i", "i += 1"],
    r"for \(;;\)": ["for (;;)", "while (true)", "while (1)"],
    r"count > 0": ["count > 0", "count != 0", "count >= 1"],
    r"if \(ok\)": ["if (ok)", "if (ok == true)", "if (ok != false)"],
    r"\boffer\b": ["offer", "target", "sink", "outlet"],
    r"\bsubscribers\b": ["subscribers", "members", "listeners", "subs"],
    r"\bhold\b": ["hold", "keep", "stash"],
}
_FUNCTION = re.compile(r"^(?:void (?:publish|\w+_events))\(.*\) \{\n", re.MULTILINE)
_FIRST_LINES = {
    "broken": ["    int unfinished = 0\n", "    undeclared = 1;\n", "    if (true) {\n"],
    "hanging": [
        "    for (int tries = 0; tries < 10;) {\n    }\n",
        "    chan_recv(chan_make(int, 0), nullptr);\n",
        "    while (true)\n        time_sleep(SECOND);\n",
    ],
}


def _in_own_style(source: str, kind: str, number: int, dice: random.Random) -> str:
    for pattern, forms in _IDIOMS.items():
        source = re.sub(pattern, dice.choice(forms), source)
    first = f"    if (verbosity > {number})\n        verbosity--;\n"
    first += dice.choice(_FIRST_LINES.get(kind, [""]))
    source, found = _FUNCTION.subn(
        lambda start: f"static int verbosity;\n\n{start[0]}{first}", source
    )
    assert found == 1
    return source


def write(lab: Lab, folder: Path, size: int) -> dict[str, dict[Step, str]]:
    """Returns each student's kind of file for each step. A small class begins a large one."""
    mistakes = verify.read_mistakes(lab)
    right = {s: [reference(s, a) for a in ["", *alternatives_of(s)]] for s in lab.steps}
    wrong = {s: [verify.patched(s, m) for m in mistakes if m.step == s.number] for s in lab.steps}
    kinds: dict[str, dict[Step, str]] = {}
    deck: list[str] = []
    for number in range(size):
        student, dice = f"student{number:04}", random.Random(number)
        (folder / student).mkdir(parents=True)
        for step in lab.steps:
            deck = deck or dice.sample(_MIX, len(_MIX))
            kind = kinds.setdefault(student, {})[step] = deck.pop()
            for name, source in dice.choice((wrong if kind == "wrong" else right)[step]).items():
                text = _in_own_style(source.decode(), kind, number, dice)
                (folder / student / name).write_text(text)
    return kinds
