"""The manual's snippets run, a page at a time, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from tests.places import ROOT

each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)


@each_page
def test_links_lead_to_files_and_headings(page):
    for path, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text())
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in each_page.args[1] if blocks(page, "python")], ids=lambda page: page.name
)
def test_snippets_run(page, tmp_path, monkeypatch):
    """A block whose first line is a comment with a file's name is written to that file. Training is cut short."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    for block in blocks(page, "toml") + blocks(page, "python"):
        if named := re.match(r"# (\w+\.(?:toml|py))\n", block):
            Path(named[1]).write_text(block)
    namespace = {"__name__": "snippet"}
    for block in blocks(page, "python"):
        exec(compile(re.sub(r"\.learn\([\d_]+\)", ".learn(1)", block), page.name, "exec"), namespace)
    assert len(namespace) > 2
