"""A scene in Graphviz's DOT language."""

import math
from itertools import pairwise

from ..engine.groups import Group
from ..notation.numbers import counted
from .scene import Arrow, Box, Scene
from .style import (
    TAG_STYLE,
    Look,
    arrow_style,
    box_style,
    caption,
    echo_style,
    frame_style,
    stacked,
)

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
_EDGES = {"fontname": FONT, "arrowsize": "0.6"}
_TAGGED_PAGE = {"nodesep": "0.12", "ranksep": "0.45", "outputorder": "edgesfirst"}
_DENSE_PAGE = {"splines": "line", "nodesep": "0.14", "ranksep": "1.5", "outputorder": "edgesfirst"}
# Limits on the searches that help a large graph least.
_HURRIED = {"nslimit": "2", "nslimit1": "20", "mclimit": "0.2"}
_MOST_CROSSED, _LONGEST_ARROW, _MOST_UNHURRIED = 600, 4, 60


def to_dot(scene: Scene, look: Look) -> str:
    """Return the DOT text. Every id in it is generated; users' text is in labels only."""
    return _Writer(scene, look).write()


class _Writer:
    """Writes one scene.

    A `dense` one has too many weights to label. With fewer, each weight's arrow is `tagged`.
    """

    def __init__(self, scene: Scene, look: Look) -> None:
        import graphviz  # slow to import, and needed only here

        self.scene, self.look, self.arrows = scene, look, list(scene.arrows.values())
        weighted = [arrow for arrow in self.arrows if len(arrow.weights) == 1]
        self.dense = len(weighted) > MAX_LABELLED_WEIGHTS
        self.labelled = len(self.arrows) <= MAX_LABELLED_ARROWS and not self.dense
        self.frames, self.crossed = _frames(scene), _columns_crossed(self.arrows)
        self.tagged = weighted if self.labelled and not self.frames else []
        self.cut = _far_reaching(self.crossed)
        flows = [abs(a.flow) for a in self.arrows if a.flow and math.isfinite(a.flow)]
        self.largest = max(flows, default=1.0)
        self.graph = graphviz.Digraph(
            "gradtrace", graph_attr=self._page(), node_attr=_NODES, edge_attr=_EDGES
        )

    def write(self) -> str:
        for box in self.scene.boxes.values():
            self.graph.node(box.id, **box_style(box, self.look, flat=self.dense))
        for i, (group, boxes) in enumerate(self.frames.items()):
            with self.graph.subgraph(name=f"cluster{i}", graph_attr=frame_style(group)) as frame:
                for box in boxes:
                    frame.node(box.id)
        for arrow in self.arrows:
            style = arrow_style(arrow, self.look, self.largest, self.labelled)
            (self._add_tagged if arrow in self.tagged else self._add_arrow)(arrow, style)
        self._stack_tags()
        return str(self.graph.source)

    def _page(self) -> dict[str, str]:
        page = _PAGE | (_HURRIED if len(self.arrows) > _MOST_UNHURRIED else {})
        if self.dense:
            page |= _DENSE_PAGE
        elif self.tagged:  # a straight line would run through the boxes of a column it crosses
            page |= _TAGGED_PAGE | {"splines": "spline" if any(self.crossed.values()) else "line"}
        notes = self.scene.notes if self.look.legend else []
        if not self.labelled:
            notes.append("The edges' numbers are left out; in the SVG, point at an edge for them.")
        if self.cut:
            edges = counted(len(self.cut), "long edge")
            notes.append(f"For {edges}, the source's name is repeated beside its user.")
        lines = list(caption(self.scene, self.look, self.labelled))
        return page | {"label": stacked([" ", *lines], 2)} if lines else page

    def _add_arrow(self, arrow: Arrow, style: dict[str, str]) -> None:
        tail = arrow.tail.id
        if arrow in self.cut:
            tail = f"{arrow.id}tail"
            self.graph.node(tail, id=tail, **echo_style(arrow.tail))
        elif self.dense and arrow.weights:
            style |= {"arrowhead": "none", "tailport": "e", "headport": "w"}
            if arrow.flow == 0 and self.look.gradients:
                style |= {"style": "solid", "color": "#d5d9df", "penwidth": "0.6"}
        elif any(node.operation for node in arrow.tail.nodes):
            style["weight"] = "4"  # keeps the main line straight, with inputs joining from the side
        self.graph.edge(tail, arrow.head.id, **style)

    def _add_tagged(self, arrow: Arrow, style: dict[str, str]) -> None:
        """Draw an arrow in three parts, so that its label stands by the neuron it feeds.

        Graphviz would put the labels midway, where a layer's arrows all cross.
        """
        tag, label = f"{arrow.id}tag", style.pop("label")
        self.graph.node(tag, label, id=tag, color=style["color"], **TAG_STYLE)
        self.graph.edge(f"{arrow.tail.id}:e", f"{tag}:w", arrowhead="none", minlen="2", **style)
        style |= {"id": f"{arrow.id}end", "class": "tag", "weight": "8"}
        self.graph.edge(f"{tag}:e", arrow.head.id, **style)

    def _stack_tags(self) -> None:
        """Put the tags of each layer in one column, in the order of their neurons."""
        into: dict[Box, list[Arrow]] = {}
        for arrow in self.tagged:
            into.setdefault(arrow.head, []).append(arrow)
        layers: dict[frozenset[Box], list[Arrow]] = {}
        for arrows in into.values():
            layers.setdefault(frozenset(arrow.tail for arrow in arrows), []).extend(arrows)
        for arrows in layers.values():
            with self.graph.subgraph(graph_attr={"rank": "same"}) as column:
                for above, below in pairwise(arrows):
                    column.edge(f"{above.id}tag", f"{below.id}tag", style="invis")


def _columns_crossed(arrows: list[Arrow]) -> dict[Arrow, int]:
    column: dict[Box, int] = {}  # counted back from the output
    for arrow in reversed(arrows):
        column[arrow.tail] = max(column.get(arrow.tail, 0), column.get(arrow.head, 0) + 1)
    return {arrow: column[arrow.tail] - column.get(arrow.head, 0) - 1 for arrow in arrows}


def _far_reaching(crossed: dict[Arrow, int]) -> set[Arrow]:
    """Return the long arrows, if there are too many to draw.

    Graphviz lays out a hidden node for each column that an arrow crosses. One input that is used
    all along a chain would make that number grow with the square of the chain's length.
    """
    long = {arrow for arrow, columns in crossed.items() if columns >= _LONGEST_ARROW}
    return long if sum(crossed[arrow] for arrow in long) > _MOST_CROSSED else set()


def _frames(scene: Scene) -> dict[Group, list[Box]]:
    """Return the boxes of each opened group, in a picture where the others are folded."""
    frames: dict[Group, list[Box]] = {}
    if any(box.kind == "group" for box in scene.boxes.values()):
        for box in scene.boxes.values():
            if box.within and box.kind != "group":
                frames.setdefault(box.within[-1], []).append(box)
    return frames
