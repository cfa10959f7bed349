"""Slips made on generated networks, by a backward pass that is written here as text."""

import random

from gradtrace.autograd import check, grad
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


def arbitrary_numbers_diagnosed(count):
    """Return the share of random four-digit numbers, of about the right size, that get a slip."""
    rng, diagnosed = random.Random(0), 0
    for seed in range(count):
        network = Network(seed)
        nodes = build(network.inputs, network.steps) if seed % 2 else build(*random_graph(seed))
        y, x = (nodes["L"], nodes["w1_0_1"]) if seed % 2 else (nodes["out"], nodes["x"])
        guess = (grad(y, x)[0] or 1) * rng.choice([-1, 1, 1]) * rng.lognormvariate(0, 1)
        diagnosed += bool(check(y, {x: f"{guess:.3e}"})[x].mistakes)
    return diagnosed / count
