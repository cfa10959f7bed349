"""The op table: every operation, with its value on floats and arrays and its slope rules.

A rule takes the operands and then the result y. It is written with the operations of this
table, so the same line serves floats, arrays, Values (higher orders) and symbols (display).
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from . import numerics
from .op import Dot, Op, Reduction, Rule


def _infix(name: str, sign: str, function: Callable[..., Any], *rules: Rule) -> Op:
    return Op(name, function, function, rules, sign=sign)


def _unary(name: str, doc: str, rule: Rule, book: Rule | None = None, **options: Any) -> Op:
    """Make a one-input op from the functions of that name in `numerics`, or in math and NumPy."""
    on_floats, on_arrays = numerics.implementations(name)
    return Op(name, on_floats, on_arrays, (rule,), doc=doc, textbook=(book or rule,), **options)


# Rules use these before the table has defined them.
xlogy: Op
log: Op
cos: Op
cosh: Op
sigmoid: Op
sech2: Op
equal: Op


def _power_rule(x: Any, p: Any, y: Any) -> Any:
    if type(p) is float and p in (0.0, 1.0, 2.0):  # x^0 has slope 0 even at x = 0
        return 2.0 * x if p == 2.0 else p
    return p * power(x, p - 1.0)


# fmt: off
add = _infix("add", "+", operator.add,     lambda a, b, y: 1.0,     lambda a, b, y: 1.0)
sub = _infix("sub", "-", operator.sub,     lambda a, b, y: 1.0,     lambda a, b, y: -1.0)
mul = _infix("mul", "*", operator.mul,     lambda a, b, y: b,       lambda a, b, y: a)
div = Op("div", operator.truediv, np.divide, (lambda a, b, y: 1.0 / b, lambda a, b, y: -y / b),
         sign="/", textbook=(lambda a, b, y: 1.0 / b, lambda a, b, y: -a / b**2))
power = Op("pow", math.pow, numerics.power, (_power_rule, lambda x, p, y: xlogy(y, x)),
           sign="^", textbook=(_power_rule, lambda x, p, y: y * y.apply(log, (x,))))
neg = Op("neg", operator.neg, operator.neg, (lambda x, y: -1.0,))

exp   = _unary("exp",   "e to the power x.",              lambda x, y: y)
expm1 = _unary("expm1", "exp(x) - 1, accurate near 0.",   lambda x, y: exp(x))
log   = _unary("log",   "The natural logarithm.",         lambda x, y: 1.0 / x)
log1p = _unary("log1p", "log(1 + x), accurate near 0.",   lambda x, y: 1.0 / (1.0 + x))
sqrt  = _unary("sqrt",  "The square root.",               lambda x, y: 1.0 / (2.0 * y))
sin   = _unary("sin",   "The sine, of radians.",          lambda x, y: cos(x))
cos   = _unary("cos",   "The cosine, of radians.",        lambda x, y: -sin(x))
tan   = _unary("tan",   "The tangent, of radians.",       lambda x, y: 1.0 + y**2)
atan  = _unary("atan",  "The inverse tangent.",           lambda x, y: 1.0 / (1.0 + x * x),
                                                     book=lambda x, y: 1.0 / (1.0 + x**2))
sinh  = _unary("sinh",  "The hyperbolic sine.",           lambda x, y: cosh(x))
cosh  = _unary("cosh",  "The hyperbolic cosine.",         lambda x, y: sinh(x))
softplus = _unary("softplus", "log(1 + exp(x)).",         lambda x, y: sigmoid(x))

# The books' forms of these four cancel to nothing near saturation, so we compute others.
asin = _unary("asin", "The inverse sine.", lambda x, y: 1.0 / sqrt((1.0 - x) * (1.0 + x)),
              book=lambda x, y: 1.0 / sqrt(1.0 - x**2))
acos = _unary("acos", "The inverse cosine.", lambda x, y: -1.0 / sqrt((1.0 - x) * (1.0 + x)),
              book=lambda x, y: -1.0 / sqrt(1.0 - x**2))
tanh = _unary("tanh", "The hyperbolic tangent.", lambda x, y: sech2(x),
              book=lambda x, y: 1.0 - y**2)
sigmoid = _unary("sigmoid", "1 / (1 + exp(-x)).", lambda x, y: y * sigmoid(-x),
                 book=lambda x, y: y * (1.0 - y))

# Kinks. step(0) = 0 and sign(0) = 0, so relu'(0) = 0 and abs'(0) = 0, as in PyTorch.
step = _unary("step", "1 where x > 0, else 0.", lambda x, y: 0.0, kinks=(0.0,), gate=True)
sign = _unary("sign", "-1, 0 or 1.",            lambda x, y: 0.0, kinks=(0.0,), gate=True)
relu = _unary("relu", "max(x, 0).",         lambda x, y: step(x), kinks=(0.0,), gate=True)
absolute = _unary("abs", "The size of x.",  lambda x, y: sign(x), kinks=(0.0,))
leaky_relu = Op("leaky_relu", *numerics.implementations("leaky_relu"),
                (lambda x, k, y: step(x) + k * (1.0 - step(x)), lambda x, k, y: -relu(-x)),
                doc="leaky_relu(x, slope=0.01): x where x > 0, else slope * x.",
                kinks=(0.0,), gate=True, defaults=(0.01,))

identity = _unary("identity", "x itself, as a node of its own.", lambda x, y: 1.0)
stop_gradient = Op("stop_gradient", *numerics.implementations("identity"), (lambda x, y: 0.0,),
                   doc="x itself, through an edge that passes no gradient.", gate=True)

# Many inputs, one node. Operands that tie for a maximum or minimum share its gradient equally.
total = Reduction("total", lambda *xs: math.fsum(xs), np.add.reduce, (lambda x, y: 1.0,),
                  doc="The sum of the inputs, as one node.", defaults=(0.0,))
maximum = Reduction("max", lambda *xs: max(xs), np.maximum.reduce, (lambda x, y: equal(x, y),),
                    doc="The largest input.", shares=True, gate=True)
minimum = Reduction("min", lambda *xs: min(xs), np.minimum.reduce, (lambda x, y: equal(x, y),),
                    doc="The smallest input.", shares=True, gate=True)
logsumexp = Reduction("logsumexp", *numerics.implementations("logsumexp"),
                      (lambda x, y: exp(x - y),),
                      doc="log(exp(x1) + exp(x2) + ...), without overflow.", shares=True)
weighted_sum = Dot("dot", *numerics.implementations("dot"), ())

# Helpers of the rules above.
sech2 = _unary("sech2", "1 / cosh(x)^2.", lambda x, y: -2.0 * y * tanh(x))
xlogy = Op("xlogy", *numerics.implementations("xlogy"),
           (lambda a, b, y: log(b), lambda a, b, y: a / b), doc="a log(b), and 0 where a is 0.")
equal = Op("equal", *numerics.implementations("equal"), (lambda a, b, y: 0.0,) * 2,
           doc="1 where the operands are equal, else 0.", gate=True)
pinned = Op("pinned", *numerics.implementations("pinned"), (lambda a, b, y: 0.0,) * 2,
            doc="0 while the operands are equal, and undefined once they differ.", gate=True)
# fmt: on
