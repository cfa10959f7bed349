"""Every example in the README and the manual runs, and prints what it is shown to."""

import doctest
import re
import shlex

import pytest

from gradtrace.autograd.cli import main
from support import ROOT, required

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])


@pages
def test_examples(page, tmp_path, monkeypatch, capsys):
    """A `text` block is part of what the block before it printed. A `sheet` is run as a file."""
    monkeypatch.chdir(tmp_path)
    required("matplotlib").use("agg")
    names = {}
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if kind == "text":
            assert " ".join(block.split()) in " ".join(capsys.readouterr().out.split())
        elif kind == "python":
            if "import torch" in block:
                required("torch")
            exec(block, names)
        elif kind == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        elif kind == "sheet":
            (tmp_path / "sheet.txt").write_text(block, "utf-8")
            assert main(["sheet.txt"]) in (0, 1)
        elif command := re.search(r'gradtrace (".*)', block):
            assert main(shlex.split(command[1])) in (0, 1)


@pages
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
