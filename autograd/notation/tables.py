"""A table, as text, HTML, Markdown or LaTeX."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from .latex import latex_text

T = TypeVar("T")


@dataclass
class Table:
    """Rows of text under headers. A row that is a single string is a remark across the table.

    `align` has an l or an r for each column. Empty columns are left out.
    """

    title: str
    headers: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]

    def __post_init__(self) -> None:
        cells = [row for row in self.rows if not isinstance(row, str)]
        used = [i for i in range(len(self.align)) if not cells or any(row[i] for row in cells)]
        self.headers = [self.headers[i] for i in used]
        self.align = "".join(self.align[i] for i in used)
        self.rows = [row if isinstance(row, str) else [row[i] for i in used] for row in self.rows]

    def text(self) -> str:
        """Return the table for a terminal."""
        grid = [self.headers, *(row for row in self.rows if not isinstance(row, str))]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]

        def line(row: Sequence[str]) -> str:
            cells = zip(row, widths, self.align, strict=True)
            return "  ".join(c.rjust(w) if side == "r" else c.ljust(w) for c, w, side in cells)

        rows = [self.headers, ["-" * width for width in widths], *self.rows]
        lines = [f"  {row if isinstance(row, str) else line(row)}".rstrip() for row in rows]
        return "\n".join([self.title, *lines])

    def html(self) -> str:
        """Return the table for a notebook. It takes its colours from the page."""

        def line(row: Sequence[str], tag: str) -> str:
            if isinstance(row, str):
                style = "text-align:center;font-style:italic"
                return (
                    f'<tr><td colspan="{len(self.align)}" style="{style}">{escape(row)}</td></tr>'
                )
            sides = ["right" if side == "r" else "left" for side in self.align]
            cells = zip(row, sides, strict=True)
            return (
                "<tr>"
                + "".join(f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for c, s in cells)
                + "</tr>"
            )

        return (
            f'<div class="{NO_MATH}"><p style="margin:.8em 0 .2em"><b>{escape(self.title)}</b></p>'
            f'<table style="margin-left:0"><thead>{line(self.headers, "th")}</thead>'
            f"<tbody>{''.join(line(row, 'td') for row in self.rows)}</tbody></table></div>"
        )

    def markdown(self) -> str:
        """Return the table as GitHub and Jupyter read it."""

        def line(row: Sequence[str]) -> str:
            cells = [row] + [""] * (len(self.align) - 1) if isinstance(row, str) else row
            return "| " + " | ".join(map(_markdown, cells)) + " |"

        rule = "| " + " | ".join("--:" if side == "r" else ":--" for side in self.align) + " |"
        return "\n".join(
            [f"**{_markdown(self.title)}**", "", line(self.headers), rule, *map(line, self.rows)]
        )

    def latex(self) -> str:
        """Return the table as an array for math mode. Its cells must be LaTeX already."""
        header = " & ".join(map(latex_text, self.headers))
        rows = [latex_text(row) if isinstance(row, str) else " & ".join(row) for row in self.rows]
        body = " \\\\[4pt]\n".join(rows)  # or the fractions of two rows would touch
        return f"\\begin{{array}}{{{self.align}}}\n{header} \\\\ \\hline\n{body}\n\\end{{array}}"


NO_MATH = "tex2jax_ignore mathjax_ignore"
"""The classes that keep MathJax from typesetting a label that holds dollar signs."""


def escape(text: str) -> str:
    """Return text that HTML shows as it stands, with our arrows as real ones."""
    return html.escape(text).replace(" -&gt; ", " → ")


def paragraph(text: str) -> str:
    """Return text as a paragraph of HTML."""
    return f'<p class="{NO_MATH}" style="margin:.3em 0">{escape(text)}</p>'


def framed(page: str, title: str, height: float, fallback: str) -> str:
    """Return an interactive page for a notebook. An untrusted one strips all but the `fallback`."""
    return (
        f'<div><iframe sandbox="allow-scripts" title="{html.escape(title)}" '
        f'style="width:100%;height:{height:.0f}px;border:0" srcdoc="{html.escape(page)}"></iframe>'
        "<details><summary>A static view (the interactive one needs a trusted notebook)</summary>"
        f"{fallback}</details></div>"
    )


def _markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", html.escape(text, quote=False))
    return text.replace(" -&gt; ", " → ")


def listed(texts: Sequence[str], most: int) -> str:
    """Return the first `most` texts with commas between, and dots if there are more."""
    return ", ".join([*texts[:most], "..."] if len(texts) > most else texts)


def elided(items: Sequence[Any], most: int = 10) -> Sequence[Any]:
    """Return the items, or `most` from their two ends around "..." if there are more."""
    return items if len(items) <= most else [*items[: most // 2], "...", *items[-most // 2 :]]


def abridged(
    items: Sequence[T], most: int | None, row: Callable[[T], Sequence[str]], noun: str
) -> list[Sequence[str]]:
    """Return a row for each item; past `most`, for the first and last, around a remark."""
    if most is None or len(items) <= most:
        return [row(item) for item in items]
    head, tail = items[: most - most // 2], items[len(items) - most // 2 :]
    remark = f"... {len(items) - most:,} of {len(items):,} {noun} left out ..."
    return [*map(row, head), remark, *map(row, tail)]


class Displayed:
    """A result that reads the same when printed, in a terminal's echo and in plain-text output."""

    def __repr__(self) -> str:
        return self.__str__()
