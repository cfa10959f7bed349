import pytest

from gradtrace.autograd import DomainError, FormulaError, TooLargeError, parse
from support import cases, close

SHEET = """w = 0.7; x = 1.5   # inputs
z = w x
a = sigmoid(z)
L = (a - y)^2
dL/da = 2(a - y)
dL/dw = dL/da * a(1 - a) x
y = 0.2
"""
SAVED = {
    "clean": SHEET,
    "windows": "\ufeff" + SHEET.replace("\n", "\r\n"),
    "old mac": SHEET.replace("\n", "\r"),
    "tabs and blanks": SHEET.replace(" ", "\t").replace("\n", " \n\n  "),
    "pasted": SHEET.replace(" ", "\u00a0")
    .replace("-", "−")
    .replace("^2", "²")
    .replace("dL/d", "∂L/∂"),
    "commas": SHEET.replace(";", ","),
    "latex": SHEET.replace("dL/da", r"\frac{\partial L}{\partial a}")
    .replace(" = ", " &= ")
    .replace("x\n", "x \\\\\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_sheet_reads_alike_however_it_was_saved(form):
    sheet = parse(SAVED[form])
    assert sheet.output is sheet["L"] and sheet["L"].data == close(0.2924374919, 1e-6)
    assert [finding.verdict for finding in sheet.check()] == ["correct", "correct"]


@cases("worked_examples")
def test_every_printed_gradient_is_accepted(case):
    lines = [f"{name} = {text}" for name, text in [*case["inputs"].items(), *case["steps"]]]
    lines += [
        f"d{case['output']}/d{name} = {text}"
        for name, text in case["published"]["gradients"].items()
    ]
    sheet = parse("\n".join(lines))
    assert {name: node.data for name, node in sheet.items()} == close(case["exact"]["values"])
    assert sheet.check().ok and len(sheet.check()) == len(case["published"]["gradients"])


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("x = 2\ny = x + q", 2, 9, "unknown name 'q'"),
        ("x = 2; y = (x + 1", 1, 12, "never closed"),
        ("x = 2\nx = 3\ny = x", 2, 1, "already defined on line 1"),
        ("x = 2\ny = z + 1\nz = x x", 2, 5, "before its formula on line 3"),
        ("x = 2\ny = e x\ne = x x", 2, 5, "before its formula on line 3"),
        ("x = 2\ny = y + x", 2, 5, "before its formula"),
        ("x = 2\ny = x\n  dy/dq = 1", 3, 7, "unknown name 'q'"),
        ("x = 2\nx^2", 2, 1, "expected a statement"),
        ("x = 0,5\ny = x", 1, 6, "point"),
        ("x = 2\n2f = x", 2, 1, "one name"),
        ("x = 2; y = x; range x = 3", 1, 21, "write a range"),
        ("x = 2", 1, 1, "no formula"),
    ],
)
def test_errors_give_line_column_and_cause(text, line, column, cause):
    with pytest.raises(FormulaError, match=cause) as caught:
        parse(text)
    assert (caught.value.line, caught.value.column) == (line, column)


def test_other_statements():
    sheet = parse(
        "x = pi/2; e = 1e-3; b = x; tanh = tanh(b); y = e tanh; delta = dy/db; "
        "dy/dx = delta = 0.000159"
    )
    assert (sheet["x"].op, sheet["e"].data, sheet["b"].parents) == (None, 0.001, (sheet["x"],))
    assert [finding.verdict for finding in sheet.check()] == ["correct", "rounded"]
    assert "q" not in sheet
    with pytest.raises(DomainError, match=r"line 2, column 5: log\(-1\)"):
        parse("x = -1\ny = ln x")
    with pytest.raises(TooLargeError):
        parse("#" * 10**6)


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("dy/dx = 0.4 x 10^1", "a name or a times sign"),
        ("dy/dx = (1 + 1) x 2", "a name or a times sign"),
        ("y'(x) = 2x", "write dy/dx in place of"),
        ("f(x, y) = x y", "write f in place of"),
        ("dy_dx = 3x", "write dy/dx"),
        ("dydx = 5", "write dy/dx"),
    ],
)
def test_other_habits_get_advice(statement, advice):
    with pytest.raises(FormulaError, match=advice):
        parse(f"x = 2; y = x^2; {statement}")


@pytest.mark.parametrize("claim", ["2x.", "2x,", "4.", "4.000...", "4.000…"])
def test_a_formula_may_end_a_sentence(claim):
    assert parse(f"x = 2; y = x^2; dy/dx = {claim}").check().ok
