import inspect
import subprocess
import sys

from gradtrace import autograd, nn
from support import ROOT


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip()


def test_bare_imports_in_the_checkout_give_the_same_classes():
    code = """
from autograd import Value
from nn import MLP
import gradtrace.autograd, gradtrace.nn
print(Value is gradtrace.autograd.Value, MLP is gradtrace.nn.MLP)
"""
    assert python(code) == "True True"


def test_importing_loads_no_heavy_library():
    loaded = python("import sys, gradtrace.nn; print(*sys.modules)").split()
    assert {"matplotlib", "sympy", "graphviz", "pygraphviz", "tqdm", "IPython"}.isdisjoint(loaded)


def test_public_names_are_documented():
    public = {name: getattr(m, name) for m in (autograd, nn, nn.plots) for name in m.__all__}
    assert [name for name, thing in public.items() if not inspect.getdoc(thing)] == []
