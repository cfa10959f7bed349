"""Judging a derivation, claim by claim."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..engine.errors import InputError, TooLargeError
from ..engine.graph import topological_order
from ..engine.value import Value
from ..notation.names import Names, Scope
from ..notation.numbers import brief, counted
from ..notation.printing import Printer
from ..notation.sheet import Claim
from ..notation.tables import listed
from ..tracing.factoring import worth_showing
from ..tracing.paths import Routes
from ..tracing.trace import finite
from .claims import Key, Statement, statement
from .comparison import FEWEST_VALID, TOLERANCE, Comparison
from .diagnosis import diagnose
from .evidence import Evidence
from .kinks import Kink, find_kink
from .points import Points, Ranges
from .repairs import repairs
from .report import Finding
from .samples import Link

MAX_EDGES = 500_000
MAX_WORK = 10_000_000  # claims times edges
MAX_DIAGNOSED = 50
MOST_ROUNDING = 0.05
_MOST_SUSPECTS, _DRAWS, _LONGEST_FORMULA = 100, 6, 200


def judge(
    claims: Sequence[Claim], names: Names, scope: Scope, hold: Sequence[Value], ranges: Ranges
) -> list[Finding]:
    """Return a finding for each claim, in order."""
    statements: list[Statement] = []
    numbers: set[Key] = set()
    for claim in claims:
        statements.append(new := statement(claim, names, scope, numbers))
        numbers |= {new.key} if new.is_number else set()
    for node in (*hold, *ranges):
        if node.operation:
            raise InputError(
                f"{names[node]} is computed, so it cannot be held or bounded. Name its inputs."
            )
    with np.errstate(all="ignore"):
        return list(map(_Judge(statements, names, scope, set(hold), ranges).finding, statements))


class _Judge:
    def __init__(
        self,
        statements: list[Statement],
        names: Names,
        scope: Scope,
        hold: set[Value],
        ranges: Ranges,
    ) -> None:
        self.names, self.scope = names, scope
        self.outputs = list(dict.fromkeys(s.of for s in statements))
        order = topological_order(self.outputs)
        if (size := sum(len(node.operands) for node in order)) > MAX_EDGES:
            raise TooLargeError(
                f"check takes graphs of up to {MAX_EDGES:,} edges, and this has {size:,}. "
                "Check one sample, or use grad()."
            )
        if len(statements) * (size + len(statements)) > MAX_WORK:
            raise TooLargeError(
                f"{len(statements):,} claims on {size:,} edges are too many for one check. "
                "Check them in parts, or compare numbers with grad()."
            )
        self.diagnosed = 0
        self.points = Points.given([n for n in order if not n.operation and n not in hold], ranges)
        if formulas := [s.term for s in statements if not s.is_number]:
            self.points = self.points.scattered(self.outputs, formulas)
        self.samples = self.points.samples(noisy=True)
        self.slips: dict[Key, Any] = {}  # the earlier claims that failed, as they were written
        self.slack: dict[Key, float] = {}  # and how coarsely each of those was rounded
        self.blamed: dict[Key, str] = {}  # and the first wrong claim that each stems from

    def finding(self, claim: Statement) -> Finding:
        routes = Routes(claim.of, claim.by)
        term = claim.using(self.slips)
        written = Comparison(self.samples, *claim.key, term)
        claimed = float(written.claimed[0]) if written.defined[0] else None
        finding = Finding(
            self.names.derivative(*claim.key),
            claim.of,
            claim.by,
            claim.read_as,
            routes.total,
            claimed,
        )
        kink, slack = find_kink(routes), claim.last_digit(self.samples) if claim.is_number else 0.0
        if claim.is_number:
            self._number(finding, written, slack, kink)
        else:
            self._formula(finding, written, term, kink)
        if finding.verdict in ("wrong", "coincidence"):
            own = (
                written if term is claim.term else Comparison(self.samples, *claim.key, claim.term)
            )
            if source := self._followed(claim, written, own, slack):
                finding.verdict = "follows"
                finding.message = (
                    f"This step is right, given your {source}. "
                    f"Mend that, and it becomes {brief(routes.total)}."
                )
            else:
                self._explain(finding, claim, routes, own, slack)
            self.slips[claim.key], self.slack[claim.key] = term, slack
            self.blamed[claim.key] = source or finding.name
        elif finding.ok:
            self.slips.pop(claim.key, None)
        return finding

    def _number(
        self, finding: Finding, written: Comparison, slack: float, kink: Kink | None
    ) -> None:
        claimed, true = math.nan if finding.claimed is None else finding.claimed, finding.expected

        def equals(x: float) -> bool:  # a whole number has no slack, and must be exact
            return bool(
                abs(claimed - x)
                <= (TOLERANCE if slack else 1e-13) * abs(x) + written.noise[0] / 100
            )

        def rounds(x: float) -> bool:
            return equals(x) or abs(claimed - x) <= min(slack, MOST_ROUNDING * abs(x)) * (1 + 1e-9)

        if kink:
            self._kink(finding, kink, any(map(rounds, kink.usual)))
        elif rounds(true):
            finding.verdict, finding.ok = "correct" if equals(true) else "rounded", True
            finding.message = (
                "Exact at this point."
                if equals(true)
                else f"Right to the digits given: it is {true:.12g}."
            )
        else:
            finding.verdict, finding.message = "wrong", _contrast(claimed, true)

    def _formula(self, finding: Finding, written: Comparison, term: Any, kink: Kink | None) -> None:
        claimed, valid = finding.claimed, int(written.valid.sum())
        usual = kink.usual if kink else [finding.expected]
        fits_here = claimed is not None and any(
            abs(claimed - x) <= written.tolerance[0] for x in usual
        )
        if written.differs.any() or not (fits_here or kink or claimed is None):
            finding.verdict = "coincidence" if fits_here else "wrong"
            finding.message = _contrast(math.nan if claimed is None else claimed, finding.expected)
            self._counterexample(finding, written, term, fits_here)
        elif kink:
            self._kink(finding, kink, fits_here or (claimed is None and written.holds))
        elif claimed is None:
            finding.verdict, finding.message = "wrong", _contrast(math.nan, finding.expected)
        elif written.holds:
            finding.verdict, finding.ok = "correct", True
            others = (
                f", and it agrees at {valid - 1} other points"
                if self.points.free
                else ", where every input is held"
            )
            finding.message = f"It is {brief(finding.expected)} here{others}."
        else:
            finding.verdict = "inconclusive"
            finding.message = (
                "It agrees here, but both sides could be compared at only "
                f"{counted(valid, 'point')} of the {FEWEST_VALID} needed. "
                "Use ranges or hold to keep the inputs where both are defined."
            )

    def _kink(self, finding: Finding, kink: Kink, ok: bool) -> None:
        finding.verdict, finding.ok, finding.slopes = "kink", ok, (kink.left, kink.right)
        if finding.claimed is None:
            judged = "is right on both sides" if ok else "could not be confirmed nearby"
            yours = f"Your formula has no value here, and {judged}"
        else:
            yours = f"Your {brief(finding.claimed)} follows {'a' if ok else 'no'} usual convention"
        kinked = listed([self.names[node] for node in kink.nodes], 4)
        finding.message = (
            f"This point is on the kink of {kinked}. The slope is {brief(kink.left)} from the left "
            f"and {brief(kink.right)} from the right; "
            f"gradtrace's convention gives {brief(finding.expected)}. {yours}."
        )

    def _counterexample(
        self, finding: Finding, written: Comparison, term: Any, fits_here: bool
    ) -> None:
        """Pick a point where the claim fails plainly, with round numbers if they will do."""
        points, column = self.points, 0
        if fits_here:
            rounded = Points(points.free, {}, points.matrix.copy())
            loose = [i for i, leaf in enumerate(points.free) if leaf not in points.ranges]
            rounded.matrix[loose] = points.matrix[loose].round(1)
            again = Comparison(rounded.samples(noisy=True), finding.of, finding.by, term)
            points, written = (rounded, again) if again.differs.any() else (points, written)
            gap = np.abs(written.true - written.claimed) / (1 + np.abs(written.true))
            plain = np.minimum(gap, 0.1) / (1 + np.abs(points.matrix).max(axis=0))
            column = int(np.argmax(np.where(written.differs, plain, -1)))
        numbers = (points.matrix[:, column] + 0.0).tolist()
        finding.counterexample = dict(
            zip(map(self.names.__getitem__, points.free), numbers, strict=True)
        )
        if fits_here:
            shown = [f"{name} = {brief(x)}" for name, x in finding.counterexample.items()]
            where = listed(shown, 16)
            yours, true = _apart(written.claimed[column], written.true[column])
            finding.message = (
                f"It gives the right {brief(finding.claimed or 0.0)} here, but not everywhere: "
                f"at {where} it gives {yours}, and the derivative is {true}."
            )

    def _followed(
        self, claim: Statement, written: Comparison, own: Comparison, slack: float
    ) -> str | None:
        """Return the earlier wrong claim given which this one is right, if there is one."""

        def fits(comparison: Comparison, other: Any, more_slack: float) -> bool:
            if not claim.is_number:
                return comparison.matches(other) and comparison.valid.sum() >= FEWEST_VALID
            allowed = min(slack + more_slack * bool(slack), MOST_ROUNDING * abs(other[0]))
            return bool(abs(other[0] - comparison.claimed[0]) <= allowed + comparison.tolerance[0])

        for key, carried, more_slack in self._carried(claim):
            if fits(written, carried, more_slack):
                return self.blamed[key]
        if own is not written and fits(own, own.true, 0.0):
            return next(
                self.blamed[key] for key in self.slips if claim.using({key: 0.0}) is not claim.term
            )
        return None

    def _carried(self, claim: Statement) -> Iterator[tuple[Key, Any, float]]:
        """Yield what this derivative comes to if an earlier slip is believed, or all of them."""
        if not self.slips:
            return
        samples, (y, x) = self.samples, claim.key
        adjoints, tangents = samples.adjoints(y), samples.tangents(y, x)
        on_the_way = [key for key in self.slips if key[0] in adjoints and key[1] in tangents]
        errors = {key: samples[self.slips[key]] - samples.derivative(*key) for key in on_the_way}
        slack = {}
        for key in on_the_way:
            reach = adjoints[key[0]] * tangents[key[1]]
            slack[key] = abs(reach[0, 0]) * self.slack[key]
            yield key, (samples.derivative(y, x) + reach * errors[key])[0], slack[key]
        if len(on_the_way) > 1:
            links = [Link(*key, errors[key]) for key in on_the_way if key[0] is not y]
            fixed = {key[1]: samples[self.slips[key]] for key in on_the_way if key[0] is y}
            believed = samples.backward(adjoints, {y: np.ones(samples.shape)}, links, fixed)
            yield on_the_way[0], believed[x][0], sum(slack.values())

    def _explain(
        self, finding: Finding, claim: Statement, routes: Routes, own: Comparison, slack: float
    ) -> None:
        self.diagnosed += 1
        if self.diagnosed > MAX_DIAGNOSED:
            finding.advice.append(f"Only the first {MAX_DIAGNOSED} wrong claims are diagnosed.")
            return
        if finding.verdict == "coincidence" and (labels := self._labels_relied_on(claim)):
            held = [self.names[leaf] for leaf in labels]
            given = ", ".join(f"{self.names[leaf]} = {brief(leaf._data)}" for leaf in labels)
            finding.advice.append(
                f"It holds at the given {given}, and fails only as "
                f"{'they vary' if labels[1:] else 'that varies'}. "
                f"For labels or constants, write `hold {', '.join(held)}` on a sheet, or pass "
                f"hold={held}."
            )
        if own.defined[0] or not claim.is_number:
            evidence = Evidence(
                routes, self.names, self.points, own, slack if claim.is_number else None
            )
            finding.mistakes = diagnose(evidence, lambda: repairs(evidence, claim, self.scope))
        if not finding.mistakes and not finding.advice:
            coarse = claim.is_number and slack > 0.002 * abs(finding.claimed or 0)
            finding.advice.append(
                "No known slip explains this."
                + " More digits, or the formula, would help to find one." * coarse
            )
        if (term := worth_showing(routes, self.names, _LONGEST_FORMULA)) is not None:
            finding.advice.append(f"In full, {finding.name} = {Printer(self.names)(term)}.")

    def _labels_relied_on(self, claim: Statement) -> list[Value]:
        """Return the few inputs such that the claim is right as long as they stay as given."""
        free = self.points.free
        rows = [
            i for i, leaf in enumerate(free) if len(free) <= _MOST_SUSPECTS or leaf._data % 1 == 0
        ]
        rows = rows[-_MOST_SUSPECTS:]
        alone = Comparison(
            self.points.one_at_a_time(rows, _DRAWS).samples(noisy=True), *claim.key, claim.term
        )
        breaks = alone.differs[1:].reshape(-1, _DRAWS).any(axis=1)
        labels = [free[row] for row, broke in zip(rows, breaks, strict=True) if broke]
        if not labels or len(labels) == len(free) or claim.by in labels:
            return []
        held = Points.given([leaf for leaf in free if leaf not in labels], self.points.ranges)
        samples = held.scattered([claim.of], [claim.term]).samples(noisy=True)
        return labels if Comparison(samples, *claim.key, claim.term).holds else []


def _apart(a: float, b: float) -> tuple[str, str]:
    """Return two numbers with enough digits to tell them apart."""
    digits = next((n for n in range(4, 17) if brief(a, n) != brief(b, n)), 4)
    return brief(a, digits), brief(b, digits)


def _contrast(claimed: float, true: float) -> str:
    if finite(claimed) is None:
        return f"It has no value here, where the derivative is {brief(true)}."
    return "It gives {} here, and the derivative is {}.".format(*_apart(claimed, true))
