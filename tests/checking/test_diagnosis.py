"""Slips made on generated networks, by a backward pass that is written here as text."""

import math
import random

import pytest

from gradtrace.autograd import check, grad, parse
from support import build, exactly, random_graph

SLOPES = {
    "sigmoid": "{a}*(1-{a})",
    "tanh": "(1-{a}**2)",
    "sin": "cos({z})",
    "relu": "step({z})",
    "softplus": "sigmoid({z})",
}
MISRULES = {
    "sigmoid": "(1-{a}**2)",
    "tanh": "(1+{a}**2)",
    "sin": "{a}",
    "relu": "{a}",
    "softplus": "{a}",
}
MISPLACED = {
    "sigmoid": "{z}*(1-{z})",
    "tanh": "(1-{z}**2)",
    "sin": "cos({a})",
    "softplus": "sigmoid({a})",
}
KINDS = [
    "dropped_path",
    "paths_multiplied",
    "skipped_factor",
    "extra_factor",
    "sign",
    "scale",
    "wrong_argument",
    "wrong_rule",
    "wrong_node",
    "swapped_index",
    "updated_weight",
    "brackets",
]


class Network:
    """A random net of two or three layers, and the gradient of one first-layer weight by hand."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.width, self.depth = rng.choice([2, 2, 3]), rng.choice([2, 2, 3])
        self.units = range(self.width)
        self.functions = {n: rng.choice(list(SLOPES)) for n in range(1, self.depth + 1)}
        self.inputs = {
            f"{p}{k}": round(rng.uniform(0.2, 1.4), 2) for p in ("a0_", "t") for k in self.units
        }
        self.steps = []
        for n, function in self.functions.items():
            for j in self.units:
                self.inputs |= {
                    f"w{n}_{j}_{k}": round(rng.uniform(-0.5, 1.2), 2) for k in self.units
                }
                self.steps.append(
                    (f"z{n}_{j}", "+".join(f"w{n}_{j}_{k}*a{n - 1}_{k}" for k in self.units))
                )
                self.steps.append((f"a{n}_{j}", f"{function}(z{n}_{j})"))
        self.steps.append(("L", "+".join(f"(a{self.depth}_{j}-t{j})**2" for j in self.units)))

    def claim(self, *kinds):
        """Return dL/dw1_0_1 with each slip made at a random place."""
        self.slips = {
            kind: (self.rng.randint(2, self.depth), self.rng.choice(self.units)) for kind in kinds
        }
        if "wrong_node" in kinds:
            return self.rng.choice([self.by_a(1, 0), self.by_z(self.depth, 1), self.by_a(1, 1)])
        return f"{self.by_z(1, 0)}*a0_1"

    def at(self, kind, n, j):
        return self.slips.get(kind) == (n, j)

    def by_z(self, n, j):
        rules = (
            MISRULES
            if self.at("wrong_rule", n, j)
            else MISPLACED
            if self.at("wrong_argument", n, j)
            else SLOPES
        )
        slope = rules.get(self.functions[n], SLOPES[self.functions[n]]).format(
            a=f"a{n}_{j}", z=f"z{n}_{j}"
        )
        times = 0 if self.at("skipped_factor", n, j) else 2 if self.at("extra_factor", n, j) else 1
        return "*".join([self.by_a(n, j), *[slope] * times])

    def by_a(self, n, k):
        if n == self.depth:
            error = f"(t{k}-a{n}_{k})" if self.at("sign", n, k) else f"(a{n}_{k}-t{k})"
            return error if self.at("scale", n, k) else f"2*{error}"
        terms = []
        for j in self.units:
            weight = (
                f"w{n + 1}_{k}_{j}"
                if self.slips.get("swapped_index", [0])[0] == n + 1
                else f"w{n + 1}_{j}_{k}"
            )
            if self.slips.get("updated_weight", [0])[0] == n + 1:
                weight = f"({weight}-0.5*{self.by_z(n + 1, j)}*a{n}_{k})"
            if not self.at("dropped_path", n + 1, j):
                terms.append(f"{self.by_z(n + 1, j)}*{weight}")
        joined = ("*" if n == 1 and "paths_multiplied" in self.slips else "+").join(terms)
        return joined if n == 1 and "brackets" in self.slips else f"({joined})"

    def finding(self, claim):
        return check(build(self.inputs, self.steps)["L"], {"w1_0_1": claim})[0]

    def number(self, claim, digits):
        return f"{float(exactly(self.inputs, [*self.steps, ('claim', claim)])):.{digits - 1}e}"


def first_named(kind, digits=None, seeds=20):
    """Return the first kind named for each wrong claim with this slip."""
    named = []
    for seed in range(seeds):
        network = Network(f"{kind}{seed}")
        claim = network.claim(kind)
        finding = network.finding(network.number(claim, digits) if digits else claim)
        if not finding.ok and (not digits or finding.claimed):
            named.append(finding.mistakes[0].kind if finding.mistakes else None)
    return named


@pytest.mark.parametrize("kind", KINDS)
def test_slips_in_formulas_are_named(kind):
    named = first_named(kind)
    assert len(named) >= 8 and named.count(kind) >= 0.9 * len(named), named


def test_slips_in_numbers_are_named():
    right = [name == kind for kind in KINDS for name in first_named(kind, digits=6, seeds=8)]
    assert sum(right) >= 0.85 * len(right)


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
    rng, diagnosed = random.Random(0), []
    for seed in range(200):
        network = Network(seed)
        nodes = build(network.inputs, network.steps) if seed % 2 else build(*random_graph(seed))
        y, x = (nodes["L"], nodes["w1_0_1"]) if seed % 2 else (nodes["out"], nodes["x"])
        guess = (grad(y, x)[0] or 1) * rng.choice([-1, 1, 1]) * rng.lognormvariate(0, 1)
        diagnosed.append(bool(check(y, {x: f"{guess:.3e}"})[x].mistakes))
    assert sum(diagnosed) < 0.05 * len(diagnosed)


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
