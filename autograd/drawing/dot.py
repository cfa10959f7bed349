"""A scene in Graphviz's DOT language."""

import html
import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..engine.groups import Group
from ..notation.names import printable
from .scene import Arrow, Box, Scene

# Blue, vermilion, purple and yellow of Okabe and Ito, which colour-blind readers can tell apart.
POSITIVE, NEGATIVE, KINK, MARK = "#0072b2", "#d55e00", "#a8467f", "#f0e442"
INK, MUTED, FAINT, GRADIENT = "#1c2430", "#5b6675", "#a9b1bc", "#00694f"
FONT = "Helvetica,Arial,sans-serif"
MAX_LABELLED_ARROWS, MAX_LABELLED_WEIGHTS = 400, 30
_BLANK = "______"

_STYLES: dict[str, dict[str, str]] = {
    "input": {"style": "filled", "fillcolor": "#e7f1fa", "color": "#6d9cc4"},
    "operation": {"style": "filled,rounded", "fillcolor": "#ffffff", "color": "#7b8594"},
    "output": {"style": "filled,rounded", "fillcolor": "#e6f5ef", "color": INK, "penwidth": "2.4"},
    "group": {"style": "filled,rounded", "fillcolor": "#f1effa", "color": "#7d74b3"},
    "constant": {"style": "dashed", "color": FAINT, "margin": "0.07,0.03"},
}


@dataclass
class Look:
    """Which numbers to show, and which boxes and arrows to mark."""

    values: bool = True
    gradients: bool = True
    legend: bool = True
    title: str = ""
    marked: set[Box | Arrow] = field(default_factory=set)
    spare_width: bool = False  # room for the stepper's running totals


def literal(text: str) -> str:
    """Return text that an HTML-like label shows as it stands, with no escape such as \\N."""
    escaped = html.escape(printable(text)).replace("\\", "\\\\")
    return escaped.replace("[", "&#91;").replace("]", "&#93;") or " "


def _font(text: str, size: int, colour: str, bold: bool = False) -> str:
    inner = f"<b>{literal(text)}</b>" if bold else literal(text)
    return f'<font point-size="{size}" color="{colour}">{inner}</font>'


def _rows(rows: list[str], padding: int = 1, width: int = 0) -> str:
    cells = "".join(f'<tr><td width="{width}">{row}</td></tr>' for row in rows)
    return f'<<table border="0" cellspacing="0" cellpadding="{padding}">{cells}</table>>'


def _box_attributes(box: Box, look: Look) -> dict[str, str]:
    style = _STYLES[box.kind] | {"id": box.id, "class": box.kind + " kink" * box.kink}
    if box.kind == "constant":
        texts = filter(None, (box.title, box.value))
        return style | {"label": _rows([_font(text, 12, MUTED) for text in texts])}
    given = not any(node.operation for node in box.nodes)  # an exercise needs its inputs
    rows = [_font(box.title, 15, INK, bold=True)]
    rows += [_font(box.subtitle, 11, MUTED)] if box.subtitle else []
    if box.kink and look.values:
        rows.append(_font("at a kink", 11, KINK, bold=True))
        style |= {"color": KINK, "penwidth": "2.4"}
    rows.append(_font(box.value if look.values or given else _BLANK, 14, INK))
    rows.append(_font(box.gradient if look.gradients else f"grad {_BLANK}", 12, GRADIENT))
    if box in look.marked:
        style |= {"fillcolor": "#fff9c4", "class": style["class"] + " marked"}
    return style | {"label": _rows(rows, width=112 if look.spare_width else 84)}


def _arrow_attributes(arrow: Arrow, look: Look, largest: float, labelled: bool) -> dict[str, str]:
    flow = arrow.flow if look.gradients else None
    kind = (
        "plain" if flow is None else "zero" if flow == 0 else "positive" if flow > 0 else "negative"
    )
    colour = {"plain": "#7b8594", "zero": FAINT, "positive": POSITIVE, "negative": NEGATIVE}[kind]
    width = 1.0 + 3.2 * math.sqrt(min(abs(flow) / largest, 1)) if flow and flow == flow else 1.0
    style = {"id": arrow.id, "class": kind, "color": colour, "penwidth": f"{width:.2f}"}
    kink = look.gradients and any(edge.kink for edge in arrow.edges)
    if kind == "zero" or kink:
        style["style"] = "dashed"
    if arrow.tail.kind == "constant" and not arrow.weights:
        style["color"] = FAINT
    if arrow in look.marked:
        style |= {"color": f"{MARK}:{colour}:{MARK}", "penwidth": "3", "class": f"{kind} marked"}
    elif look.marked:
        style["color"] += "55"
    known, found = arrow.label if labelled else ("", "")
    rows = [_font(known, 11, INK)] if known else []
    if found:
        found = found + " (kink)" * kink if look.gradients else _BLANK[:4]
        rows.append(_font(found, 12, MUTED if kind in ("plain", "zero") else colour))
    return style | {"label": _rows(rows, 2)} if rows else style


def _caption(scene: Scene, look: Look) -> Iterator[str]:
    name = scene.trace.names[scene.trace.output]
    if look.legend and look.gradients:
        weighted = any(arrow.weights for arrow in scene.arrows.values())
        flow = "the gradient of its weight" if weighted else "what it adds to the gradient"
        yield _font(
            f"grad = d{name}/d(node)." + " On an edge: its local derivative." * (not weighted),
            11,
            MUTED,
        )
        if any(arrow.flow for arrow in scene.arrows.values()):
            yield (
                _font(f"An edge's width and colour show {flow}: ", 11, MUTED)
                + _font("positive", 11, POSITIVE)
                + _font(" or ", 11, MUTED)
                + _font("negative", 11, NEGATIVE)
            )
    for note in scene.notes if look.legend else ():
        yield from (_font(line, 12, INK) for line in textwrap.wrap(note, 100))


def _effort(scene: Scene) -> dict[str, str]:
    """Cap the layout's searches on a large graph, where they cost most and help least."""
    if len(scene.arrows) <= 60:
        return {}
    return {"nslimit": "2", "nslimit1": "20", "mclimit": "0.2"}


def to_dot(scene: Scene, look: Look) -> str:
    """Return the DOT text. Every id in it is generated; users' text is in labels only."""
    import graphviz  # slow to import, and needed only here

    weights = sum(len(arrow.weights) == 1 for arrow in scene.arrows.values())
    labelled = len(scene.arrows) <= MAX_LABELLED_ARROWS and weights <= MAX_LABELLED_WEIGHTS
    if not labelled and look.legend:
        scene.notes.append(
            "The edges' numbers are left out; in the SVG, point at an edge to see them."
        )
    page = {"rankdir": "LR", "bgcolor": "white", "pad": "0.25", "nodesep": "0.28", "fontname": FONT}
    page |= {"ranksep": "0.3" if labelled else "0.6", **_effort(scene)}
    if weights > MAX_LABELLED_WEIGHTS:
        page |= {"splines": "line", "ranksep": "2.6", "nodesep": "0.1"}
    if caption := [_font(look.title, 17, INK, bold=True)] * bool(look.title) + [
        *_caption(scene, look)
    ]:
        page["label"] = _rows([" ", *caption], 2)
    graph = graphviz.Digraph(
        "gradtrace",
        graph_attr=page,
        node_attr={
            "shape": "box",
            "fontname": FONT,
            "margin": "0.06,0.05",
            "width": "0.1",
            "height": "0.1",
        },
        edge_attr={"fontname": FONT, "arrowsize": "0.6"},
    )
    _add_boxes(graph, list(scene.boxes.values()), look, _framed(scene))
    largest = max(
        (abs(a.flow) for a in scene.arrows.values() if a.flow and math.isfinite(a.flow)),
        default=1.0,
    )
    for arrow in scene.arrows.values():
        style = _arrow_attributes(arrow, look, largest, labelled)
        if weights > MAX_LABELLED_WEIGHTS:
            style |= {"arrowhead": "none", "tailport": "e", "headport": "w"}
        graph.edge(arrow.tail.id, arrow.head.id, **style)
    return str(graph.source)


def _framed(scene: Scene) -> dict[Box, Group]:
    """Return the boxes to draw a frame around: those of an opened group in a folded picture."""
    if not any(box.kind == "group" for box in scene.boxes.values()):
        return {}
    return {
        box: box.within[-1] for box in scene.boxes.values() if box.within and box.kind != "group"
    }


def _add_boxes(graph: Any, boxes: list[Box], look: Look, framed: dict[Box, Group]) -> None:
    for box in boxes:
        graph.node(box.id, **_box_attributes(box, look))
    for i, group in enumerate(dict.fromkeys(framed.values())):
        with graph.subgraph(name=f"cluster{i}") as frame:
            frame.attr(
                label=_rows([_font(group.name, 13, MUTED)]), style="rounded,dashed", color="#7d74b3"
            )
            for box in boxes:
                if framed.get(box) is group:
                    frame.node(box.id)
