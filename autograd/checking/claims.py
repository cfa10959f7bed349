"""A claim as the checker uses it: a formula, whatever form it was given in."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from ..engine import table
from ..engine.errors import DomainError, FormulaError, OperandError
from ..engine.graph import as_float
from ..engine.passes import fresh_order
from ..engine.terms import Term, fold, subterms, symbol, symbols
from ..engine.value import Value
from ..notation.names import Names, Scope
from ..notation.numbers import exact
from ..notation.parser import read_formula
from ..notation.printing import Printer
from ..notation.sheet import Claim
from ..notation.symbols import Derivative, Inliner, Literal
from ..notation.tokens import Source
from .samples import Samples

Key = tuple[Value, Value]


@dataclass
class Statement:
    """d(of)/d(by) = term. A number speaks of the given point only, and a formula of every point."""

    of: Value
    by: Value
    term: Any
    read_as: str
    is_number: bool
    source: Source | None

    @property
    def key(self) -> Key:
        """The derivative that is claimed."""
        return self.of, self.by

    def using(self, earlier: Mapping[Key, Any]) -> Any:
        """Return the formula with the derivatives it cites replaced by what was claimed of them."""
        if not any(
            isinstance(x, Derivative) and (x.of, x.by) in earlier for x in symbols(self.term)
        ):
            return self.term
        return fold(
            self.term,
            lambda x: earlier.get((x.of, x.by), x) if isinstance(x, Derivative) else x,
            Term,
        )

    def last_digit(self, samples: Samples) -> float:
        """Return how far a number moves if each decimal in it is off by one in its last digit."""
        literals = [part for part in subterms(self.term) if isinstance(part, Literal)]
        alone = len(literals) == 1 and not symbols(self.term)
        slopes, slack = samples.adjoints(self.term), 0.0
        for literal in literals:
            if "." in literal.text or "e" in literal.text.lower()[1:]:
                _, digits, exponent = Decimal(literal.text).as_tuple()
                if alone or len(digits) > 1:  # within a calculation, 0.5 means a half
                    slack += abs(np.ravel(slopes[literal])[0]) * float(f"1e{exponent}")
        return float(slack)


def statement(claim: Claim, names: Names, scope: Scope, numbers: set[Key]) -> Statement:
    """Read a claim. `numbers` holds the derivatives that earlier claims gave as numbers."""
    of, by, stated = claim
    write, name = Printer(names, times="*"), names.derivative(of, by)
    stated = Source(stated) if isinstance(stated, str) else stated
    source = stated if isinstance(stated, Source) else None
    if isinstance(stated, Value):
        fresh_order([stated])
        return Statement(
            of, by, symbol(stated), write(Inliner(limit=200)(symbol(stated))), False, None
        )
    try:
        term = read_formula(source, scope) if source else _literal(stated)
    except FormulaError as error:
        raise FormulaError(
            f"{error.cause} (in the claim for {name})", error.line, error.column
        ) from None
    except (OperandError, DomainError) as error:
        raise type(error)(
            f"The claim for {name} must be a number, a formula or a Value. {error}"
        ) from None
    named = symbols(term)
    cited = {(x.of, x.by) for x in named if isinstance(x, Derivative)}
    if source and (of, by) in cited:
        raise source.error(f"the claim for {name} cites {name} itself")
    # dL/da * 0.25 continues a calculation in numbers, if dL/da was given as one.
    continues = all(isinstance(x, Derivative) for x in named) and bool(cited & numbers)
    is_number = not named or (continues and any(isinstance(x, Literal) for x in subterms(term)))
    return Statement(of, by, term, write(term), is_number, source)


def _literal(number: Any) -> Term:
    x = as_float(number)
    if isinstance(number, (float, np.floating)) and not x.is_integer():
        return Literal(float(str(number)), str(number))
    return Literal(x, exact(x)) if x.is_integer() and abs(x) < 1e16 else Term(table.identity, (x,))
