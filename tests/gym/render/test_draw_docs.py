import runpy
import sys

from PIL import Image

from tests.places import ROOT


def draw(monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", ["draw_docs.py", *map(str, words)])
    runpy.run_path(str(ROOT / "scripts" / "draw_docs.py"), run_name="__main__")


def sizes(folder):
    found = {}
    for path in folder.glob("rules-*.png"):
        with Image.open(path) as picture:
            found[path.name] = picture.size
    return found


def test_it_draws_the_diagrams_of_the_manual(tmp_path, monkeypatch):
    draw(monkeypatch, "--out", tmp_path)
    assert sizes(tmp_path) == sizes(ROOT / "docs" / "images") != {}


def test_it_draws_a_goal(tmp_path, monkeypatch):
    draw(monkeypatch, "easy", "random", "--out", tmp_path, "--moves", 4, "--width", 200)
    with Image.open(tmp_path / "match.gif") as gif:
        assert gif.width == 200
        assert gif.n_frames > 5
