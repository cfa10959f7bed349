"""`stepper`: both passes, a step at a time, as one self-contained page."""

import html
import json
from importlib.resources import files
from os import PathLike
from pathlib import Path
from string import Template
from typing import Any

from ..engine.derivatives import as_value
from ..engine.value import Value
from ..notation.numbers import counted
from ..notation.tables import framed
from ..tracing.trace import Trace
from .dot import to_dot
from .folding import fold
from .layout import TIMEOUT, render
from .picture import Picture, tidy
from .scene import Scene
from .steps import Script
from .style import Look


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


class Stepper:
    """A page that needs no kernel and no network. `html` is its text."""

    def __init__(self, scene: Scene, quiz: bool, timeout: float) -> None:
        self._scene, self._timeout = scene, timeout
        self._name = scene.trace.names[scene.trace.output]
        script = Script(scene)
        self._steps = len(script.steps)
        content = {"steps": script.steps, "sums": script.sums, "quiz": bool(quiz)}
        data = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
        svg = render(to_dot(scene, Look(legend=False, stepping=True)), "svg", timeout).decode()
        self.html = Template(_asset("stepper.html")).substitute(
            title=html.escape(f"Backpropagation for {self._name}"),
            notes=html.escape(" ".join(scene.notes)),
            svg=tidy(svg, {}),
            css=_asset("stepper.css"),
            js=_asset("stepper.js"),
            data=data.replace("<", "\\u003c"),  # or a label could end the script element
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page to a file."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        height = 760 if len(self._scene.arrows) > 20 else 560
        picture = Picture(self._scene, Look(), self._timeout)
        fallback = picture._repr_html_() + self._scene.trace.to_html()
        return framed(self.html, f"Stepper for {self._name}", height, fallback)

    def __repr__(self) -> str:
        return (
            f"<Stepper for {self._name}: {counted(self._steps, 'step')}. "
            'Write it with .save("steps.html").>'
        )


def stepper(
    y: Value, *, level: str = "auto", open: Any = None, quiz: bool = False, timeout: float = TIMEOUT
) -> Stepper:
    """Return a page that steps through the forward and backward pass for `y`.

    `level`, `open` and `timeout` are as for `draw`. With `quiz`, the page starts in quiz mode.
    """
    y = as_value(y, "The output")
    return Stepper(fold(Trace(y), [y], level, open), quiz, timeout)
