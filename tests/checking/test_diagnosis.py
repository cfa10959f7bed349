import math

import pytest

from gradtrace.autograd import parse
from slips import KINDS, Network, arbitrary_numbers_diagnosed, first_named


@pytest.mark.parametrize("kind", KINDS)
def test_slips_in_formulas_are_named(kind):
    named = first_named(kind)
    assert len(named) >= 8 and named.count(kind) >= 0.9 * len(named), named


def test_slips_in_numbers_are_named():
    right = [name == kind for kind in KINDS for name in first_named(kind, digits=6, seeds=8)]
    assert sum(right) >= 0.9 * len(right)


@pytest.mark.parametrize(
    "kinds", [("dropped_path", "skipped_factor"), ("sign", "wrong_rule"), ("scale", "extra_factor")]
)
def test_two_slips_together(kinds):
    explained = []
    for seed in range(10):
        network = Network(seed)
        finding = network.finding(network.claim(*kinds))
        explained.append(finding.ok or bool(finding.mistakes))
    assert sum(explained) >= 8


def test_arbitrary_numbers_are_rarely_diagnosed():
    assert arbitrary_numbers_diagnosed(200) < 0.05


@pytest.mark.parametrize(
    ("formula", "claim", "kind"),
    [
        ("sin(3x)", "cos(3x)", "skipped_factor"),
        ("exp(x^2 + 3x) + x", "exp(x^2 + 3x) + 1", "skipped_factor"),
        ("exp(-x)", "exp(-x)", "sign"),
        ("cos(x) + x^3", "sin(x) + 3x^2", "sign"),
        ("x^3", "3x^3", "wrong_rule"),
        ("x^3", "x^2", "scale"),
        ("sqrt(x)", "1/sqrt(x)", "scale"),
        ("sin(x)/x^2", "cos(x)/(2x)", "wrong_rule"),
        ("sin(x)/x", "(cos(x) x - sin(x))/x", "wrong_rule"),
        ("x sin(x)", "x cos(x)", "dropped_path"),
        ("sin(x^2)", "2x cos(x)", "wrong_argument"),
        ("ln(1 + x^2)", "2x/1 + x^2", "brackets"),
        ("(x - w)^2", "2x - w", "brackets"),
        ("w^2 x^3", "2w x^3", "wrong_node"),
        ("w sin(x)", "w x cos(x)", "extra_factor"),
    ],
)
def test_slips_of_school_calculus(formula, claim, kind):
    (finding,) = parse(f"x = 0.8; w = 1.7; y = {formula}; dy/dx = {claim}").check()
    assert finding.mistakes[0].kind == kind


def test_the_words():
    sheet = "x = 1.3; w = 0.4; h = tanh(x); p = w h; q = h^2; L = p + sin(q); dL/dx = "
    h = math.tanh(1.3)
    lost = math.cos(h * h) * 2 * h * (1 - h * h)
    assert f"The path h -> q -> L is missing from your sum. It contributes {lost:.4f}." in str(
        parse(sheet + "w(1 - h^2)").check()
    )
    (both,) = parse(sheet + "-w(1 - h^2)").check()
    assert {both.mistakes[0].kind, both.mistakes[0].also.kind} == {"sign", "dropped_path"}
    (hopeless,) = parse(sheet + "atan(w + 7x)").check()
    assert hopeless.mistakes == [] and "No known slip explains this" in str(hopeless)
