"""The functions and constants that a typed formula may use."""

import math
from collections.abc import Callable
from typing import Any

from ..engine import table
from ..engine.op import OPS, Op
from ..engine.terms import Term
from .names import spelling

CONSTANTS = {"pi": math.pi, "e": math.e}

_ALIASES = {
    "ln": "log",
    "loge": "log",
    "sigma": "sigmoid",
    "sigm": "sigmoid",
    "logistic": "sigmoid",
    "expit": "sigmoid",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "sgn": "sign",
    "heaviside": "step",
    "maximum": "max",
    "minimum": "min",
    "sum": "total",
    "power": "pow",
    "fabs": "abs",
    "leakyrelu": "leaky_relu",
    "stopgradient": "stop_gradient",
}
_INTERNAL = {"add", "sub", "mul", "div", "neg", "dot", "identity"}


def _reciprocal(op: Op) -> Callable[[Any], Term]:
    return lambda x: Term(table.div, (1.0, Term(op, (x,))))


def _logarithm(base: float) -> Callable[[Any], Term]:
    return lambda x: Term(table.div, (Term(table.log, (x,)), Term(table.log, (base,))))


_COMPOSED = {
    "sec": _reciprocal(table.cos),
    "csc": _reciprocal(table.sin),
    "cot": _reciprocal(table.tan),
    "sech": _reciprocal(table.cosh),
    "csch": _reciprocal(table.sinh),
    "coth": _reciprocal(table.tanh),
    "log2": _logarithm(2.0),
    "log10": _logarithm(10.0),
}


def find_function(word: str) -> Op | Callable[[Any], Term] | None:
    """Return the op that a word names, in any letter case, or a way to write it with others."""
    if word in OPS and word not in _INTERNAL:
        return OPS[word]
    key = spelling(word).lower()
    key = _ALIASES.get(key, key)
    if key in OPS and key not in _INTERNAL:
        return OPS[key]
    own = [op for op in OPS.values() if not op.builtin and spelling(op.name).lower() == key]
    return own[0] if len(own) == 1 else _COMPOSED.get(key)


def function_names() -> list[str]:
    """Return the names worth suggesting for a misspelt one."""
    return [name for name in (*OPS, "ln", *_COMPOSED) if name not in _INTERNAL]
