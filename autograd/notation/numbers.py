"""Numbers as the views write them."""

import math
from collections.abc import Iterable
from fractions import Fraction


def brief(x: float, digits: int = 4) -> str:
    """Return `digits` significant digits, and three decimals at least from 1 to 1,000."""
    if not math.isfinite(x):
        return "undefined" if math.isnan(x) else str(x)
    if 1 <= abs(x) < 1e6:
        decimals = max(digits - 1, 3) if abs(x) < 1000 or digits > 4 else 1
        return f"{x:.{decimals}f}".rstrip("0").rstrip(".")
    return f"{x + 0.0:.{digits}g}"


def factor(x: float) -> str:
    """Return a number for use in a product: in brackets if it is negative."""
    return f"({brief(x)})" if x < 0 else brief(x)


def signed_sum(terms: Iterable[str]) -> str:
    """Join terms with +, or with - where a term begins with one."""
    first, *rest = terms
    return first + "".join(f" - {t[1:]}" if t.startswith("-") else f" + {t}" for t in rest)


def exact(x: float) -> str:
    """Return short text that reads back as exactly `x`: 3, 0.25, 1/3 or 2.5e-07."""
    text = repr(x + 0.0).removesuffix(".0")
    if len(text) > 12 and float(ratio := Fraction(x).limit_denominator(1000)) == x and x % 1:
        return str(ratio)
    mantissa, e, power = text.partition("e")  # 2e-10 could be taken for 2e - 10; 2.0e-10 cannot
    return f"{mantissa}.0e{power}" if e and "." not in mantissa and mantissa != "1" else text


def counted(n: int, noun: str) -> str:
    """Return "1 path" or "1,024 paths", with a power of ten for counts too long to read."""
    if n < 10**12:
        return f"{n:,} {noun}" + "s" * (n != 1)
    power = int(math.log10(n))
    return f"about {n / 10**power:.2f}e{power} {noun}s"
