"""Names, numbers and plain text for LaTeX's math mode, which MathJax and TeX read alike."""

import re
import unicodedata

from .names import GREEK

_ESCAPES = str.maketrans(
    {c: "\\" + c for c in "#$%&_{} "}
    | {letter: f"\\{name}{{}}" for letter, name in GREEK.items()}
    | {"\\": r"\backslash{}", "^": r"\hat{\ }", "~": r"{\sim}", "'": r"{}^\prime{}"}
    | {c: f"{{{c}}}" for c in "<>[]-,"}
)
_NAME = re.compile(r"([^\W\d_]+?)(_?hat|\u0302)?_?(\d+(?:_\d+)*|(?<=_)[A-Za-z]+)?(@\d+)?")
_FUNCTIONS = {
    "sigmoid": r"\sigma",
    "log": r"\ln",
    "asin": r"\arcsin",
    "acos": r"\arccos",
    "atan": r"\arctan",
}


def latex_text(text: str) -> str:
    """Return text that LaTeX shows as it stands, upright."""
    return rf"\mathrm{{{text.translate(_ESCAPES)}}}"


def latex_name(name: str) -> str:
    r"""Return a name as mathematics: w_{2,0,1} for w2_0_1, \hat{y} for yhat, \beta for beta."""
    match = _NAME.fullmatch(unicodedata.normalize("NFKD", name))
    if not match or name.endswith("_"):
        return latex_text(name)
    base, hat, index, copy = match.groups()
    base = GREEK.get(base, base)
    base = f"\\{base}" if base in GREEK.values() else latex_text(base) if base[1:] else base
    base = rf"\hat{{{base}}}" if hat else base
    index = f"_{{{index.replace('_', ',')}}}" if index else ""
    return base + index + (f"^{{({copy[1:]})}}" if copy else "")


def latex_number(text: str) -> str:
    """Return a number given as text, with its exponent as a power of ten."""
    if match := re.fullmatch(r"(-?[\d.]+)[eE]([-+]?\d+)", text):
        return rf"{match[1]} \times 10^{{{int(match[2])}}}"
    return {"pi": r"\pi", "inf": r"\infty", "-inf": r"-\infty", "undefined": latex_text(text)}.get(
        text, text
    )


def latex_function(name: str) -> str:
    """Return the name of a function."""
    return _FUNCTIONS.get(name, latex_text(name))
