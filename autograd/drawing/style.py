"""How boxes, arrows and captions look, as Graphviz attributes."""

import html
import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..engine.groups import Group
from ..notation.names import printable
from .scene import Arrow, Box, Scene

# After the palette of Okabe and Ito, which colour-blind readers can tell apart.
POSITIVE, NEGATIVE, KINK = "#0072b2", "#d55e00", "#a8467f"
INK, MUTED, LINE, FAINT, GRADIENT = "#1c2430", "#5b6675", "#7b8594", "#a9b1bc", "#00694f"
_BLANK = "______"

BOX_STYLES: dict[str, dict[str, str]] = {
    "input": {"style": "filled", "fillcolor": "#e7f1fa", "color": "#6d9cc4"},
    "operation": {"style": "filled,rounded", "fillcolor": "#ffffff", "color": LINE},
    "output": {"style": "filled,rounded", "fillcolor": "#e6f5ef", "color": INK, "penwidth": "2.4"},
    "group": {"style": "filled,rounded", "fillcolor": "#f1effa", "color": "#7d74b3"},
    "constant": {"style": "dashed", "color": FAINT, "margin": "0.07,0.03"},
}
TAG_STYLE = {"class": "tag", "style": "filled,rounded", "fillcolor": "white", "width": "1.4"}
_FLOW_COLOURS = {"plain": LINE, "zero": FAINT, "positive": POSITIVE, "negative": NEGATIVE}


@dataclass
class Look:
    """Which numbers to show, and which boxes and arrows to mark."""

    values: bool = True
    gradients: bool = True
    legend: bool = True
    title: str = ""
    marked: set[Box | Arrow] = field(default_factory=set)
    stepping: bool = False  # leaves room for running totals, and shows no gradient that stays put


def font(text: str, size: int, colour: str, bold: bool = False) -> str:
    """Return text that an HTML-like label shows as it stands, with no escape such as \\N."""
    inner = html.escape(printable(text)).replace("\\", "\\\\").replace("]", "&#93;") or " "
    return (
        f'<font point-size="{size}" color="{colour}">{f"<b>{inner}</b>" if bold else inner}</font>'
    )


def stacked(lines: list[str], padding: int = 1, width: int = 0) -> str:
    """Return a label of lines, one above the other."""
    return _table("".join(f'<tr><td width="{width}">{line}</td></tr>' for line in lines), padding)


def _table(rows: str, padding: int) -> str:
    return f'<<table border="0" cellspacing="0" cellpadding="{padding}">{rows}</table>>'


def box_style(box: Box, look: Look, flat: bool) -> dict[str, str]:
    """Return a box's attributes. A `flat` one is a single line, so that a wide layer stays low."""
    style = BOX_STYLES[box.kind] | {"id": box.id, "class": box.kind + " kink" * box.kink}
    if box.kind == "constant":
        return style | {"label": stacked([font(t, 12, MUTED) for t in (box.title, box.value) if t])}
    given = not any(node.operation for node in box.nodes)  # an exercise needs its inputs
    spare = 26 if look.stepping else 0
    value = box.value if look.values or given else _BLANK
    gradient = box.gradient if look.gradients else f"grad {_BLANK}"
    if kink := box.kink and look.values:
        style |= {"color": KINK, "penwidth": "2.4"}
    if box in look.marked:
        style |= {"fillcolor": "#fff9c4", "class": style["class"] + " marked"}
    if flat and box.kind == "group":
        title = box.subtitle if box.face is not None and box.face.label else box.title
        cells = zip(
            (font(title, 13, INK, True), font(value, 13, INK), font(gradient, 12, GRADIENT)),
            (44, 62, 92 + spare),
            strict=True,
        )
        row = "".join(f'<td align="left" width="{width}">{cell}</td>' for cell, width in cells)
        return style | {
            "label": _table(f"<tr>{row}</tr>", 1),
            "margin": "0.08,0.02",
            "class": style["class"] + " flat",
        }
    lines = [font(box.title, 15, INK, bold=True)]
    if box.bias:
        shown = box.bias if look.gradients and not look.stepping else box.bias[:1]
        lines.append(font(", ".join(shown), 10, MUTED))
    lines += [font(box.subtitle, 12, MUTED)] if box.subtitle else []
    lines += [font("at a kink", 11, KINK, bold=True)] if kink else []
    lines += [font(value, 14, INK), font(gradient, 12, GRADIENT)]
    return style | {"label": stacked(lines, width=84 + spare)}


def echo_style(box: Box) -> dict[str, str]:
    """Return the attributes of a small box that repeats another's name."""
    label = stacked([font(box.title, 12, MUTED)])
    return BOX_STYLES[box.kind] | {"class": "constant", "label": label}


def frame_style(group: Group) -> dict[str, str]:
    """Return the attributes of the frame around an opened group."""
    label = stacked([font(group.name, 13, MUTED)])
    return {"label": label, "style": "rounded,dashed", "color": BOX_STYLES["group"]["color"]}


def arrow_style(arrow: Arrow, look: Look, largest: float, labelled: bool) -> dict[str, str]:
    """Return an arrow's attributes. Its width is relative to the `largest` flow."""
    flow = arrow.flow if look.gradients else None
    kind = (
        "plain" if flow is None else "zero" if flow == 0 else "positive" if flow > 0 else "negative"
    )
    colour = FAINT if arrow.tail.kind == "constant" and not arrow.weights else _FLOW_COLOURS[kind]
    width = 1.0 + 3.2 * math.sqrt(min(abs(flow) / largest, 1)) if flow and flow == flow else 1.0
    style = {"id": arrow.id, "class": kind, "color": colour, "penwidth": f"{width:.2f}"}
    kink = look.gradients and any(edge.kink for edge in arrow.edges)
    if kind == "zero" or kink:
        style["style"] = "dashed"
    if arrow in look.marked:
        style |= {"penwidth": "4.5", "class": f"{kind} marked"}
    elif look.marked:
        style["color"] += "55"
    known, found = arrow.label if labelled else ("", "")
    lines = [font(known, 11, INK)] if known else []
    if found:
        found = found + " (kink)" * kink if look.gradients else _BLANK[:4]
        lines.append(font(found, 12, MUTED if kind in ("plain", "zero") else colour))
    return (
        style | {"label": stacked(lines, 1 if len(arrow.weights) == 1 else 3, width=40)}
        if lines
        else style
    )


def caption(scene: Scene, look: Look, labelled: bool) -> Iterator[str]:
    """Yield the lines under the picture: the title, the legend, and what was hidden."""
    if look.title:
        yield font(look.title, 17, INK, bold=True)
    if look.legend and look.gradients:
        arrows, name = scene.arrows.values(), scene.trace.names[scene.trace.output]
        key = f"grad = d{name}/d(node)."
        if any("|" in box.gradient for box in scene.boxes.values()):
            key += " |grad| is the length of many gradients."
        if labelled and any(arrow.edges and not arrow.label[0] for arrow in arrows):
            key += " The number on an edge is its local derivative."
        yield font(key, 11, MUTED)
        if any(arrow.flow for arrow in arrows):
            weighted = any(len(arrow.weights) == 1 for arrow in arrows)
            flow = "the gradient of its weight" if weighted else "what it adds to the gradient"
            yield font(
                f"An edge's width shows {flow}: blue if positive, orange if negative.", 11, MUTED
            )
    for note in scene.notes if look.legend else ():
        yield from (font(line.replace(" -> ", " → "), 12, INK) for line in textwrap.wrap(note, 100))
