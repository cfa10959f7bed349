"""What `check` returns."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..engine.errors import InputError
from ..engine.value import Value
from ..notation.names import Names
from ..notation.numbers import counted
from ..notation.tables import NO_MATH, Displayed, escape, paragraph
from ..tracing.trace import finite
from .keys import resolve

Marks = tuple[list[Sequence[Value]], str]

_GREEN, _AMBER, _RED = "#00795c", "#8a6d00", "#c24f00"


@dataclass(frozen=True, repr=False)
class Mistake(Displayed):
    """A slip that reproduces a claim: its `kind`, its place as a route of `nodes`, and a `message`.

    Where it takes two slips, the other is in `also`, and the message tells of both.
    """

    kind: str
    nodes: tuple[Value, ...]
    message: str
    also: "Mistake | None" = None

    def routes_to_mark(self) -> Marks:
        """Return what `draw(highlight=...)` lights up, and a note for the caption."""
        return [self.nodes, *([self.also.nodes] if self.also else [])], self.message

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


@dataclass(repr=False)
class Finding(Displayed):
    """The verdict on one claim, that the derivative of `of` by `by` is `read_as`.

    `verdict` is correct, rounded, kink, follows, coincidence, wrong or inconclusive. `expected`
    and `claimed` are the numbers at the given point. `counterexample` maps inputs' names to values
    at which a formula fails. At a kink, `slopes` holds the slope from the left and from the right.
    """

    name: str
    of: Value
    by: Value
    read_as: str
    expected: float
    claimed: float | None
    verdict: str = ""
    ok: bool = False
    message: str = ""
    counterexample: dict[str, float] | None = None
    slopes: tuple[float, float] | None = None
    mistakes: list[Mistake] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)

    def routes_to_mark(self) -> Marks:
        """Return what `draw(highlight=...)` lights up, and a note for the caption."""
        return self.mistakes[0].routes_to_mark() if self.mistakes else ([], "")

    def _sentences(self) -> list[str]:
        best = [mistake.message for mistake in self.mistakes[:1]]
        others = [f"This fits too: {mistake.message}" for mistake in self.mistakes[1:2]]
        if more := len(self.mistakes[2:]):
            others[0] += f" (So {'do' if more > 1 else 'does'} {counted(more, 'other slip')}.)"
        return [self.message, *best, *others, *self.advice]

    def __str__(self) -> str:
        indent = " " * 4
        lines = [
            textwrap.fill(
                s, 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
            )
            for s in self._sentences()
        ]
        return "\n".join([f"{self.verdict}: {self.name} = {self.read_as}", *lines])

    def _repr_html_(self) -> str:
        undecided = self.verdict in ("follows", "inconclusive")
        colour = _GREEN if self.ok else _AMBER if undecided else _RED
        frame = f"border-left:4px solid {colour};padding:2px 10px;margin:8px 0"
        badge = (
            f"background:{colour};color:#fff;border-radius:4px;padding:1px 7px;margin-right:.6em"
        )
        return (
            f'<div class="{NO_MATH}" style="{frame}">'
            f'<b style="{badge}">{"✓" if self.ok else "✗"} {self.verdict}</b>'
            f"<code>{escape(self.name)} = {escape(self.read_as)}</code>"
            f"{''.join(map(paragraph, self._sentences()))}</div>"
        )

    def __bool__(self) -> bool:
        return self.ok


class Report(Displayed):
    """The findings, in the order of the claims. True, like `ok`, when every claim holds.

    `report["w"]`, `report[w]`, `report["da/dz"]` and `report[0]` each give a Finding.
    """

    def __init__(self, findings: list[Finding], output: Value, names: Names) -> None:
        self.findings, self._output, self._names = findings, output, names

    @property
    def ok(self) -> bool:
        """Whether every claim holds."""
        return all(finding.ok for finding in self.findings)

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, key: Any) -> Finding:
        if isinstance(key, int):
            return self.findings[key]
        of, by = resolve(key, None, self._names)
        about = [f for f in self.findings if f.by is by and (of is None or f.of is of)]
        about = [f for f in about if f.of is self._output] or about
        if not about:
            raise InputError(
                f"No claim is about {key!r}. The claims are {', '.join(f.name for f in self)}."
            )
        return next((finding for finding in about if not finding.ok), about[-1])

    def routes_to_mark(self) -> Marks:
        """Return what `draw(highlight=...)` lights up: the first mistake."""
        return next((f.routes_to_mark() for f in self if f.mistakes), ([], ""))

    @property
    def summary(self) -> str:
        """How many claims hold, and the first that does not."""
        failed = [finding for finding in self if not finding.ok]
        if not self.findings:
            return "There are no claims."
        if not failed:
            return "The claim holds." if len(self) == 1 else f"All {len(self)} claims hold."
        if len(self) > 1:
            held = len(self) - len(failed)
            return f"{held} of {len(self)} claims confirmed. Start with {failed[0].name}."
        unsure = failed[0].verdict == "inconclusive"
        return "The claim is not confirmed." if unsure else "The claim does not hold."

    def to_dict(self) -> dict[str, Any]:
        """Return the findings as plain data."""

        def mistake(m: Mistake) -> dict[str, Any]:
            return {
                "kind": m.kind,
                "nodes": [self._names[n] for n in m.nodes],
                "message": m.message,
            }

        plain = ("name", "verdict", "ok", "read_as", "message", "counterexample", "advice")
        claims = [
            {key: getattr(f, key) for key in plain}
            | {
                "expected": f.expected,
                "claimed": f.claimed,
                "slopes": f.slopes and [finite(s) for s in f.slopes],
            }
            | {"mistakes": [mistake(m) for m in f.mistakes]}
            for f in self
        ]
        return {"ok": self.ok, "claims": claims}

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self), self.summary])

    def _repr_html_(self) -> str:
        return "".join(f._repr_html_() for f in self) + (
            paragraph(self.summary) if len(self) != 1 else ""
        )
