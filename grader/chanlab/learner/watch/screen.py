"""A session on a terminal: the task at the top, the keys at the bottom, and a report between."""

import asyncio
import os
from collections.abc import Callable
from typing import Literal

from prompt_toolkit import Application
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.output import ColorDepth

from chanlab.learner import actions, guidance
from chanlab.learner.watch.session import Session
from chanlab.report import summary, terminal, text
from chanlab.report.text import Line, Role

_STYLES: dict[Role, str] = {
    "heading": "bold",
    "problem": "ansired",
    "advice": "ansiyellow",
    "good": "ansigreen",
    "quiet": "ansibrightblack",
}
_KEYS = {
    "report": "n next  h hint  l list  r replay  p picture  s solution  x reset  q quit",
    "list": "up/down choose  Enter go there  Esc back  q quit",
    "confirm": "y reset  Esc keep my work",
}
_FOOTER_ROWS = 3

View = Literal["report", "list", "confirm"]


class Screen:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._view: View = "report"
        self._top = 0  # the first row of the middle part that is in sight
        self._chosen = 0  # in the list
        self._shown = session.body
        self._app: Application[None] = Application(
            Layout(Window(FormattedTextControl(self._draw, show_cursor=False))),
            key_bindings=self._bindings(),
            full_screen=True,
            color_depth=ColorDepth.MONOCHROME if os.environ.get("NO_COLOR") else None,
            max_render_postpone_time=None,
        )
        self._app.ttimeoutlen = 0.05  # or Esc feels slow
        session.on_change = self._app.invalidate

    def run(self) -> None:
        async def keep_ticking() -> None:
            while True:
                self._session.tick()
                await asyncio.sleep(self._session.pause)

        def begin() -> None:
            self._app.create_background_task(keep_ticking())

        self._app.run(pre_run=begin)

    def _header(self) -> list[Line]:
        session = self._session
        step, result = session.step, session.result
        where = " and ".join(text.short_paths(str(step.lab.folder / n)) for n in step.files)
        begun = result and session.progress.state(step) != "new"
        status = summary.step_line(result) if result and begun else guidance.title(step)
        lesson = f"The lesson is step {step.number} of README.md there."
        return [
            status,
            *guidance.paragraphs(step.task),
            Line(f"Edit {where}. {lesson}", "quiet", prose=True),
        ]

    def _middle(self) -> list[Line]:
        session = self._session
        if self._view == "list":
            steps = enumerate(session.course.steps)
            return [guidance.step_row(session.progress, s, i == self._chosen) for i, s in steps]
        if self._view == "confirm":
            others = ", ".join(step.short_id for step in actions.sharers(session.step))
            also = f" It also holds your work on {others}." if others else ""
            asked = f"Put the skeleton of {' and '.join(session.step.files)} back?{also}"
            return [Line(), Line(f"{asked} Your version is kept as a backup.", "advice", True)]
        return session.body

    def _draw(self) -> StyleAndTextTuples:
        height, width = self._app.output.get_size()

        def rows(lines: list[Line]) -> list[Line]:
            return [Line(row, line.role) for line in lines for row in terminal.rows(line, width)]

        header = [] if self._view == "list" else rows(self._header())[: height // 3]
        middle = rows(self._middle())
        room = max(1, height - len(header) - _FOOTER_ROWS)
        if self._shown is not self._session.body:
            self._shown, self._top = self._session.body, 0
        if self._view == "list":
            self._top = self._chosen - room // 2
        self._top = max(0, min(self._top, len(middle) - room))
        visible = (middle[self._top :] + [Line()] * room)[:room]
        below = len(middle) - self._top - room
        more = f" {text.count(below, 'more line')}: space, arrows " if below > 0 else ""
        aside = self._view == "report" and self._session.is_aside
        status = "   checking..." if self._session.is_checking else "   Esc: the verdict" * aside
        footer = [
            Line(more.center(width, "─"), "quiet"),
            Line(guidance.bar(self._session.progress).text + status),
            Line(_KEYS[self._view], "heading"),
        ]
        lines = [*header, *visible, *footer]
        ends = ["\n"] * (len(lines) - 1) + [""]
        return [(_STYLES.get(x.role, ""), x.text + end) for x, end in zip(lines, ends, strict=True)]

    def _move(self, rows: int) -> None:
        self._top += rows
        self._chosen = max(0, min(self._chosen + rows, len(self._session.course.steps) - 1))

    def _switch(self, view: View, then: Callable[[], None] | None = None) -> None:
        self._view, self._top = view, 0
        if then:
            then()
        self._chosen = self._session.course.steps.index(self._session.step)

    def _bindings(self) -> KeyBindings:
        session, bindings = self._session, KeyBindings()

        def bind(keys: str, action: Callable[[], None], view: View | None = None) -> None:
            in_view = Condition(lambda: view in (None, self._view))
            for key in keys.split():
                bindings.add(key, filter=in_view, eager=True)(lambda _: action())

        def page() -> int:
            return max(1, self._app.output.get_size().rows // 2)

        def go_to_chosen() -> None:
            session.go_to(session.course.steps[self._chosen])

        bind("q c-c c-d", lambda: self._app.exit())
        bind("c-\\", session.dump)
        bind("up k", lambda: self._move(-1))
        bind("down j", lambda: self._move(1))
        bind("pageup b", lambda: self._move(-page()))
        bind("pagedown space", lambda: self._move(page()))
        bind("escape enter", lambda: self._switch("report", session.show_verdict))
        bind("n", session.next, "report")
        bind("h", session.hint, "report")
        bind("r", session.replay, "report")
        bind("p", session.picture, "report")
        bind("s", session.solution, "report")
        bind("l", lambda: self._switch("list"), "report")
        bind("x", lambda: self._switch("confirm"), "report")
        bind("enter", lambda: self._switch("report", go_to_chosen), "list")
        bind("l", lambda: self._switch("report"), "list")
        bind("y", lambda: self._switch("report", session.reset), "confirm")
        bind("n", lambda: self._switch("report"), "confirm")
        return bindings
