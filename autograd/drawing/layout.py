"""Running Graphviz. A layout cannot be interrupted, so it gets a process of its own."""

import shutil
import subprocess
import sys

from ..engine.errors import LayoutError

TIMEOUT = 30.0

_CHILD = (
    "import sys, pygraphviz\n"
    "graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())\n"
    "sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog='dot', args=sys.argv[2]))"
)


def render(dot: str, file_format: str, timeout: float = TIMEOUT) -> bytes:
    """Lay out DOT text as "svg", "png" or "pdf", with `dot` if there is one, else pygraphviz."""
    resolution = "-Gdpi=144" if file_format == "png" else "-Gdpi=72"
    if program := shutil.which("dot"):
        command = [program, f"-T{file_format}", resolution]
    else:
        command = [sys.executable, "-P", "-c", _CHILD, file_format, resolution]
    try:
        done = subprocess.run(
            command, input=dot.encode(), capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        raise LayoutError(
            f"Graphviz did not finish the layout in {timeout:g} s. "
            "Draw less, with around=node or a coarser level=, or allow more time with timeout=."
        ) from None
    if done.returncode or not done.stdout:
        cause = "".join(done.stderr.decode(errors="replace").strip().splitlines()[-1:])
        raise LayoutError(
            f"Graphviz could not run ({cause or 'no output'}). Install it with "
            "`python -m pip install pygraphviz`, or install the dot program, for example with "
            "`apt install graphviz` or `brew install graphviz`."
        )
    return done.stdout
