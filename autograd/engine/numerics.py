"""Values that math and NumPy lack, in forms that neither overflow nor cancel.

`name` works on floats and `name_array` on arrays.
"""

import math
from collections.abc import Callable
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Pair = tuple[Callable[..., float], Callable[..., Any]]


def _sigmoid(x: float) -> float:
    small = math.exp(-abs(x))
    return (1.0 if x > 0 else small) / (1.0 + small)


def _sigmoid_array(x: Array) -> Any:
    return np.exp(np.minimum(x, 0.0)) / (1.0 + np.exp(-np.abs(x)))


def _sech2(x: float) -> float:
    return math.cosh(min(abs(x), 700.0)) ** -2  # long since 0 at the cap, where cosh is finite


def _sech2_array(x: Array) -> Any:
    return np.square(1.0 / np.cosh(np.minimum(np.abs(x), 700.0)))


def _logsumexp(*xs: float) -> float:
    *rest, top = sorted(xs)
    return top + math.log1p(math.fsum([math.exp(x - top) for x in rest]))


def _logsumexp_array(xs: Array) -> Any:
    top = np.maximum.reduce(xs)
    is_top = xs == top
    rest = np.add.reduce(np.exp(xs - top) - is_top)
    return top + np.log1p(rest + (np.add.reduce(is_top) - 1))


def _dot(*xs: float) -> float:
    n = len(xs) // 2
    products: float = sum(map(mul, xs[:n], xs[n:]), 0.0)
    return products + xs[-1] if len(xs) % 2 else products


def _dot_array(xs: Array) -> Any:
    n = len(xs) // 2
    products = np.add.reduce(xs[:n] * xs[n : 2 * n])
    return products + xs[-1] if len(xs) % 2 else products


def power(x: Any, p: Any) -> Any:
    """Return x to the power p, by way of `**`, which is quick for squares and roots."""
    return np.asarray(x, dtype=float) ** p


_PAIRS: dict[str, Pair] = {
    "abs": (abs, np.abs),
    "asin": (math.asin, np.arcsin),
    "acos": (math.acos, np.arccos),
    "atan": (math.atan, np.arctan),
    "identity": (lambda x: x, lambda x: x),
    "step": (lambda x: 1.0 if x > 0.0 else 0.0, lambda x: np.greater(x, 0.0).astype(float)),
    "sign": (lambda x: float((x > 0.0) - (x < 0.0)), np.sign),
    "relu": (lambda x: x if x > 0.0 else 0.0, lambda x: np.maximum(x, 0.0)),
    "leaky_relu": (lambda x, k: x if x > 0.0 else k * x, lambda x, k: np.where(x > 0.0, x, k * x)),
    "sigmoid": (_sigmoid, _sigmoid_array),
    "softplus": (
        lambda x: max(x, 0.0) + math.log1p(math.exp(-abs(x))),
        lambda x: np.maximum(x, 0.0) + np.log1p(np.exp(-np.abs(x))),
    ),
    "sech2": (_sech2, _sech2_array),
    "logsumexp": (_logsumexp, _logsumexp_array),
    "dot": (_dot, _dot_array),
    "xlogy": (
        lambda a, b: a * math.log(b) if a else 0.0,
        lambda a, b: a * np.log(np.where(a == 0.0, 1.0, b)),
    ),
    "equal": (lambda a, b: float(a == b), lambda a, b: np.equal(a, b).astype(float)),
    "pinned": (lambda a, b: 0.0 if a == b else math.nan, lambda a, b: np.sqrt(-np.abs(a - b))),
}


def implementations(name: str) -> Pair:
    """Return the function called `name` for floats and for arrays."""
    return _PAIRS.get(name) or (getattr(math, name), getattr(np, name))
