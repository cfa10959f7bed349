"""The wrong rules that people use, each written like the true one in the op table."""

from collections.abc import Callable
from typing import Any

from ..engine import table as t
from ..engine.op import Op

Wrong = Callable[..., Any]

_SQUASHERS: dict[str, Wrong] = {
    "the sigmoid's rule": lambda x, y: y * (1 - y),
    "the rule for tanh": lambda x, y: 1 - y**2,
    "the rule for tan": lambda x, y: 1 + y**2,
    "a rule that lacks a factor": lambda x, y: 1 - y,
    "a rule with a wrong sign in it": lambda x, y: y * (1 + y),
    "a rule with its square misplaced": lambda x, y: (1 - y) ** 2,
}
_ARCS: dict[str, Wrong] = {
    "the rule for atan": lambda x, y: 1 / (1 + x**2),
    "the rule for asin": lambda x, y: 1 / t.sqrt(1 - x**2),
    "a rule that lacks its root": lambda x, y: 1 / (1 - x**2),
    "a rule with a wrong sign in it": lambda x, y: 1 / t.sqrt(1 + x**2),
}
_LOGS: dict[str, Wrong] = {
    "one over its value": lambda x, y: 1 / y,
    "the slope of 1/x": lambda x, y: -1 / x**2,
    "the rule for log": lambda x, y: 1 / x,
}

# The rules that people put in place of the true one, by operation and operand.
MISRULES: dict[tuple[Op, int], dict[str, Wrong]] = {
    **{(op, 0): _SQUASHERS for op in (t.sigmoid, t.tanh, t.tan, t.softplus, t.relu)},
    **{(op, 0): _ARCS for op in (t.asin, t.acos, t.atan)},
    **{(op, 0): _LOGS for op in (t.log, t.log1p)},
    (t.exp, 0): {"the power rule": lambda x, y: x * t.exp(x - 1)},
    (t.sqrt, 0): {"a power that was not lowered": lambda x, y: y / 2},
    (t.absolute, 0): {"the rule for ReLU": lambda x, y: t.step(x)},
    (t.leaky_relu, 0): {"the rule for ReLU": lambda x, k, y: t.step(x)},
    (t.power, 0): {
        "a power that was not lowered": lambda x, p, y: p * x**p,
        "a power that was raised": lambda x, p, y: p * x ** (p + 1),
        "the lowered power as its factor": lambda x, p, y: (p - 1) * x ** (p - 1),
        "the integral": lambda x, p, y: x ** (p + 1) / (p + 1),
        "the exponent alone": lambda x, p, y: p,
        "the rule for an exponential": lambda x, p, y: y * t.log(x),
    },
    (t.power, 1): {
        "the power rule": lambda x, p, y: p * x ** (p - 1),
        "the log of the exponent": lambda x, p, y: y * t.log(p),
        "a division by the log": lambda x, p, y: y / t.log(x),
    },
    (t.mul, 0): {"the factor itself": lambda a, b, y: a},
    (t.mul, 1): {"the factor itself": lambda a, b, y: b},
    (t.div, 0): {"the product rule": lambda a, b, y: b},
    (t.div, 1): {
        "a denominator that was not squared": lambda a, b, y: -a / b,
        "the product rule": lambda a, b, y: a,
        "a rule that lacks the numerator": lambda a, b, y: -1 / b**2,
        "the integral": lambda a, b, y: a * t.log(b),
    },
}
