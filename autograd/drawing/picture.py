"""`draw`: a graph as a picture."""

import base64
import html
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

from ..engine.derivatives import as_values
from ..engine.errors import InputError
from ..engine.value import Value
from ..notation.numbers import brief, counted, factor
from ..tracing.trace import Trace
from .dot import FONT, to_dot
from .folding import fold, neighbourhood
from .layout import TIMEOUT, render
from .scene import Arrow, Box, Scene
from .style import Look

_REPEATED = re.compile(' text-anchor="start"| font-family="[^"]*"')


class Picture:
    """A drawn graph: `svg` and `dot` are its text, and `notes` says what was hidden."""

    def __init__(self, scene: Scene, look: Look, timeout: float) -> None:
        self.dot = to_dot(scene, look)
        self.notes = scene.notes
        self._timeout = timeout
        name = scene.trace.names[scene.trace.output]
        self._summary = f"the graph of {name}: {counted(len(scene.trace.order), 'node')}"
        arrows = scene.arrows.values() if look.values and look.gradients else ()
        self._tips = {arrow.id: _tip(arrow) for arrow in arrows} | {"graph0": self._summary}

    @cached_property
    def svg(self) -> str:
        """The picture as SVG text, on an opaque background."""
        return tidy(render(self.dot, "svg", self._timeout).decode(), self._tips)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the picture as .svg, .png, .pdf or .dot, by the file's ending."""
        ending = Path(path).suffix.lower()
        if ending in (".svg", ".dot"):
            content = (self.svg if ending == ".svg" else self.dot).encode()
        elif ending in (".png", ".pdf"):
            content = render(self.dot, ending[1:], self._timeout)
        else:
            raise InputError(
                f"Cannot save {str(path)!r}: the name must end in .svg, .png, .pdf or .dot."
            )
        Path(path).write_bytes(content)

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        source = "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()
        return f'<img src="{source}" alt="{html.escape(self._summary)}" style="max-width:100%">'

    def __repr__(self) -> str:
        return " ".join(
            [f"<Picture of {self._summary}.", *self.notes, 'Write it with .save("graph.svg").>']
        )


def tidy(svg: str, tips: dict[str, str]) -> str:
    """Drop Graphviz's prologue and repetition, and put tooltips in place of its own titles."""

    def titled(match: re.Match[str]) -> str:
        tip = tips.get(match["id"])
        return match["tag"] + (f"<title>{html.escape(tip)}</title>" if tip else "")

    svg = re.sub(r"<!--.*?-->\s*", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub("<text [^>]*>", lambda tag: _REPEATED.sub("", tag[0]), svg)
    svg = svg.replace("<svg", f'<svg font-family="{FONT}"', 1)
    return re.sub(r'(?P<tag><g id="(?P<id>[^"]*)"[^>]*>)\s*<title>[^<]*</title>', titled, svg)


def _tip(arrow: Arrow) -> str:
    if len(arrow.edges) != 1 or arrow.weights:
        return ", ".join(filter(None, arrow.label))
    (edge,) = arrow.edges
    return (
        f"upstream {factor(edge.upstream)} × local {factor(edge.local)} = "
        f"{brief(edge.contribution)}"
    )


def _marked(scene: Scene, highlight: Any) -> set[Box | Arrow]:
    """Return the boxes and arrows along the routes of `highlight`, and add its note."""
    if hasattr(highlight, "routes_to_mark"):
        routes, note = highlight.routes_to_mark()
        scene.notes += [note] if note else []
    else:
        routes = [[scene.trace.node(node) for node in scene.trace.names.nodes(highlight)]]
    pairs = {pair for route in routes for pair in pairwise(route)}
    marked: set[Box | Arrow] = {
        scene.box_of[n] for route in routes for n in route if n in scene.box_of
    }
    for (node, position), arrow in scene.arrow_of.items():
        if (node.operands[position], node) in pairs:
            marked.add(arrow)
    return marked


def draw(
    y: Value | Iterable[Value],
    *,
    values: bool = True,
    gradients: bool = True,
    level: str = "auto",
    open: Any = None,
    around: Value | str | None = None,
    radius: int = 2,
    highlight: Any = None,
    of: Value | str | None = None,
    title: str = "",
    legend: bool = True,
    timeout: float = TIMEOUT,
) -> Picture:
    """Draw the graph of one output or several, left to right.

    Args:
        y: the output, or a list of outputs.
        values: False leaves blanks for computed values, as an exercise.
        gradients: False leaves blanks for gradients and local derivatives.
        level: "scalar", or the kind of group to fold, such as "neuron" or "layer". "auto" takes
            the finest that stays readable.
        open: one group to show in full: a neuron, a group's name, or a node or label in it.
        around: show only this node's neighbourhood, `radius` edges each way.
        radius: see `around`.
        highlight: an explanation or one of its paths; a report, finding or mistake; or nodes.
        of: the output whose gradients are shown; by default the first.
        title: a heading for the caption.
        legend: False leaves out the rest of the caption.
        timeout: seconds allowed for the layout.
    """
    if not (outputs := as_values(y, "Each output")):
        raise InputError("There is nothing to draw: the list of outputs is empty.")
    output = outputs[0] if of is None else Trace(outputs[0], outputs, differentiate=False).node(of)
    trace = Trace(output, outputs if outputs != [output] else (), differentiate=gradients)
    scene = (
        fold(trace, outputs, level, open)
        if around is None
        else neighbourhood(trace, outputs, trace.node(around), radius)
    )
    marked = set() if highlight is None else _marked(scene, highlight)
    return Picture(scene, Look(values, gradients, legend, str(title or ""), marked), timeout)
