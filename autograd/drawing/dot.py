"""A scene in Graphviz's DOT language."""

import math
from typing import Any

from ..engine.groups import Group
from ..notation.numbers import counted
from .scene import Arrow, Box, Scene
from .style import BOX_STYLES, MUTED, Look, arrow_style, box_style, caption, font, stacked

FONT = "Helvetica,Arial,sans-serif"
MAX_LABELLED_ARROWS, MAX_LABELLED_WEIGHTS = 400, 30

_PAGE = {
    "rankdir": "LR",
    "bgcolor": "white",
    "pad": "0.25",
    "nodesep": "0.28",
    "ranksep": "0.25",
    "fontname": FONT,
}
_NODES = {"shape": "box", "fontname": FONT, "margin": "0.06,0.05", "width": "0.1", "height": "0.1"}
_DENSE_PAGE = {"splines": "line", "nodesep": "0.14", "ranksep": "1.5", "outputorder": "edgesfirst"}
# Limits on the searches that help a large graph least.
_HURRIED = {"nslimit": "2", "nslimit1": "20", "mclimit": "0.2"}
_MOST_CROSSED, _LONGEST_ARROW = 600, 4


def to_dot(scene: Scene, look: Look) -> str:
    """Return the DOT text. Every id in it is generated; users' text is in labels only."""
    import graphviz  # slow to import, and needed only here

    arrows = scene.arrows.values()
    dense = sum(len(arrow.weights) == 1 for arrow in arrows) > MAX_LABELLED_WEIGHTS
    labelled = len(arrows) <= MAX_LABELLED_ARROWS and not dense
    cut = _far_reaching(scene)
    if look.legend and not labelled:
        scene.notes.append(
            "The edges' numbers are left out; in the SVG, point at an edge to see them."
        )
    if look.legend and cut:
        scene.notes.append(
            f"For {counted(len(cut), 'long edge')}, the source's name is repeated beside its user."
        )
    page = _PAGE | (_HURRIED if len(arrows) > 60 else {}) | (_DENSE_PAGE if dense else {})
    if lines := list(caption(scene, look, labelled)):
        page["label"] = stacked([" ", *lines], 2)
    graph = graphviz.Digraph(
        "gradtrace",
        graph_attr=page,
        node_attr=_NODES,
        edge_attr={"fontname": FONT, "arrowsize": "0.6"},
    )
    for box in scene.boxes.values():
        graph.node(box.id, **box_style(box, look, flat=dense))
    _add_frames(graph, scene)
    largest = max((abs(a.flow) for a in arrows if a.flow and math.isfinite(a.flow)), default=1.0)
    for arrow in arrows:
        tail, style = arrow.tail.id, arrow_style(arrow, look, largest, labelled)
        if arrow in cut:
            tail, label = f"{arrow.id}tail", stacked([font(arrow.tail.title, 12, MUTED)])
            graph.node(tail, label, id=tail, **BOX_STYLES[arrow.tail.kind], **{"class": "constant"})
        elif dense and arrow.weights:
            style |= {"arrowhead": "none", "tailport": "e", "headport": "w"}
            if arrow.flow == 0 and look.gradients:
                style |= {"style": "solid", "color": "#d5d9df", "penwidth": "0.6"}
        elif any(node.operation for node in arrow.tail.nodes):
            style["weight"] = "4"  # keeps the main line straight, with inputs joining from the side
        graph.edge(tail, arrow.head.id, **style)
    return str(graph.source)


def _far_reaching(scene: Scene) -> set[Arrow]:
    """Return the long arrows, if there are too many to draw.

    Graphviz lays out a hidden node for each column that an arrow crosses. One input that is used
    all along a chain would make that number grow with the square of the chain's length.
    """
    column: dict[Box, int] = {}  # counted back from the output
    for arrow in reversed(scene.arrows.values()):
        column[arrow.tail] = max(column.get(arrow.tail, 0), column.get(arrow.head, 0) + 1)
    crossed = {a: column[a.tail] - column.get(a.head, 0) - 1 for a in scene.arrows.values()}
    long = {arrow for arrow, columns in crossed.items() if columns >= _LONGEST_ARROW}
    return long if sum(crossed[arrow] for arrow in long) > _MOST_CROSSED else set()


def _add_frames(graph: Any, scene: Scene) -> None:
    """Draw a frame around an opened group, in a picture where the others are folded."""
    frames: dict[Group, list[Box]] = {}
    if any(box.kind == "group" for box in scene.boxes.values()):
        for box in scene.boxes.values():
            if box.within and box.kind != "group":
                frames.setdefault(box.within[-1], []).append(box)
    for i, (group, boxes) in enumerate(frames.items()):
        with graph.subgraph(name=f"cluster{i}") as frame:
            frame.attr(
                label=stacked([font(group.name, 13, MUTED)]),
                style="rounded,dashed",
                color=BOX_STYLES["group"]["color"],
            )
            for box in boxes:
                frame.node(box.id)
