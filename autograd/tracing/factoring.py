"""A derivative as a formula, factored wherever all paths run through one node."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ..engine import table
from ..engine.errors import TooLargeError
from ..engine.terms import Term, fold
from ..engine.value import Value
from ..notation.names import Names
from ..notation.numbers import brief
from ..notation.printing import Printer
from ..notation.symbols import Inliner, local_rule
from .paths import Routes

MAX_FACTORS = 4000


@dataclass
class Product:
    """A number times some factors over others. `size` counts the slopes written in it."""

    number: float = 1.0
    above: list[Any] = field(default_factory=list)
    below: list[Any] = field(default_factory=list)
    size: int = 0

    def times(self, other: "Product") -> "Product":
        """Multiply by another product, in place."""
        self.number *= other.number
        self.above += other.above
        self.below += other.below
        self.size += other.size
        if self.size > MAX_FACTORS or not math.isfinite(self.number):
            raise TooLargeError(
                f"This derivative is too long to write as a formula: the limit is {MAX_FACTORS:,} "
                "factors. Explain the gradient of a node nearer the output, or use .paths."
            )
        return self

    def term(self) -> Any:
        """Return the product as a formula, with like factors cancelled or raised to a power."""
        powers: dict[Any, list[Any]] = {}
        for side, step in ((self.above, 1), (self.below, -1)):
            for factor in side:
                powers.setdefault(_shape(factor), [factor, 0])[1] += step
        ratio = Fraction(self.number).limit_denominator(1000)
        tidy = float(ratio) == self.number and (self.below or len(repr(self.number)) > 8)
        top, bottom = (
            (float(ratio.numerator), float(ratio.denominator)) if tidy else (self.number, 1.0)
        )
        above = _product(abs(top), [(f, n) for f, n in powers.values() if n > 0])
        below = _product(bottom, [(f, -n) for f, n in powers.values() if n < 0])
        above = above if top >= 0 else -above if type(above) is float else Term(table.neg, (above,))
        if top == 0:
            return 0.0
        return above if type(below) is float and below == 1 else Term(table.div, (above, below))


def _product(number: float, powers: Sequence[tuple[Any, int]]) -> Any:
    term: Any = number
    for factor, n in powers:
        term = Term.apply(table.mul, (term, Term.apply(table.power, (factor, n))))
    return term


def _shape(term: Any) -> str:
    """Return a key that is equal for formulas written alike."""
    key: str = fold(
        term,
        lambda x: repr(x) if type(x) is float else f"#{x.serial}",
        lambda op, parts: parts[0] if op is table.identity else f"{op.name}({','.join(parts)})",
    )
    return key


def factors(term: Any) -> Product:
    """Take one local rule apart into its factors."""
    if type(term) is float:
        return Product(term)
    op, parts = (term.operation, term.operands) if isinstance(term, Term) else (None, ())
    if op in (table.identity, table.neg):
        return factors(parts[0]).times(Product(-1.0 if op is table.neg else 1.0))
    if op is table.mul:
        return factors(parts[0]).times(factors(parts[1]))
    if op is table.div and (bottom := factors(parts[1])).number:
        return factors(parts[0]).times(Product(1 / bottom.number, bottom.below, bottom.above))
    if (
        op is table.power
        and type(parts[1]) is float
        and parts[1] == 2.0
        and isinstance(parts[0], Value)
    ):
        return Product(1.0, [parts[0]] * 2)
    return Product(1.0, [term], size=1)


def _sum(products: Sequence[Product]) -> Product:
    alike: dict[Any, Product] = {}
    for product in products:
        key = tuple(map(_shape, product.above)), tuple(map(_shape, product.below))
        if alike.setdefault(key, product) is not product:
            alike[key].number += product.number
    terms = [product for product in alike.values() if product.number] or [Product(0.0)]
    if len(terms) == 1:
        return terms[0]
    shared = abs(terms[0].number) if len({abs(p.number) for p in terms}) == 1 else 1.0
    for product in terms:
        product.number /= shared
    whole = Term(table.total, [p.term() for p in terms])
    return Product(shared).times(Product(1.0, [whole], size=sum(p.size + 1 for p in terms)))


def factored(routes: Routes) -> Any:
    """Return dy/dx as a formula in the user's own names, outermost factor first."""
    if routes.x not in routes.users:
        return 0.0
    inline, joins = Inliner(), routes.joins
    links: dict[Value, Product] = {}  # the derivative of each node's join by the node

    def chain(top: Value, node: Value) -> Product:
        nodes = []
        while node is not top:
            nodes.append(node)
            node = joins[node]
        product = Product()
        for node in reversed(nodes):
            product.times(links[node])
        return product

    for node, users in routes.users.items():
        terms, written = [], Product()
        for edge in reversed(users):
            slope = factors(inline(local_rule(edge.node, edge.position)))
            terms.append(chain(joins[node], edge.node).times(slope))
            written.times(Product(size=terms[-1].size))  # stops a hopeless sum early
        links[node] = _sum(terms)
    return chain(routes.y, routes.x).term()


def worth_showing(routes: Routes, names: Names, longest: int) -> Any | None:
    """Return the factored formula, unless it is too long to read or just the total again."""
    try:
        term = factored(routes)
    except TooLargeError:
        return None
    text = Printer(names)(term)
    return term if len(text) <= longest and text != brief(routes.total) else None
