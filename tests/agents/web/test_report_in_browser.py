import itertools
import re

import pytest

from soccero_agents.analysis import analyse
from soccero_agents.cli.main import main
from soccero_agents.web.report import report_page
from tests.agents.analysis.matches import open_goal, replay_of
from tests.agents.web.screen import PHONE, Screen
from tests.pitch import BASIC, DONE, ONE, SHOOT, setup

NAME = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def analysis():
    """Home passes up an open goal, away does nothing about it, and home scores."""
    moves = (ONE, DONE, ONE, DONE, SHOOT, (9, 26))
    analysis = analyse(replay_of(open_goal([3, 3, 4, 3, 6]), *moves, names=(NAME, "Bob")))
    analysis.explain_worst()  # now, while the chances are not rough
    return analysis


@pytest.fixture
def report(analysis, visit, tmp_path):
    def open_report(anchor="", links=(), **options):
        (path := tmp_path / "report.html").write_text(report_page(analysis, links), encoding="utf-8")
        return visit(path.as_uri() + anchor, **options)

    return open_report


def test_it_is_read_by_keyboard(report, analysis):
    page = report()
    assert page.inner_text("#verdict").startswith(f"Move {analysis.worst[0]['move']}: Blunder")
    assert page.locator("#worst button").count() == len(analysis.worst)
    assert page.locator("#graph .goal").count() == 1
    assert page.locator("#graph .blunder").count() == sum(side["grades"]["blunder"] for side in analysis.sides)
    page.keyboard.press("Home")
    assert "Shoot with </script><img" in page.inner_text("#better-plan")
    assert page.locator("img").count() == 0
    assert page.locator(".arrows.better .number").count() == 1
    assert "goes for goal" in page.inner_text("#why")
    assert page.inner_text("#prospects tr.better").split()[:2] == [
        "Better",
        f"{analysis.explain(1)['better']['goal']:.0%}",
    ]
    page.focus("#better-plan input")
    page.keyboard.press("Space")
    assert page.locator(".arrows.better .number").count() == 0
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#verdict").startswith("Move 2")
    page.keyboard.press("n")
    assert page.inner_text("#verdict").startswith(f"Move {min(m['move'] for m in analysis.worst if m['move'] > 2)}:")
    page.focus("#goals button")
    page.keyboard.press("Enter")
    assert "Goal for" in page.inner_text("#played-plan")
    assert page.locator("a").count() == 0


def test_on_a_phone_the_better_move_and_the_graph_are_in_view_and_the_focus_stays(report):
    page = report("#move=1", [("Play on", "/#from={move}")], **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert all(map(Screen(page).in_view, ("#pitch", "#graph", "#transport", "#better-plan", "#why", "#prospects")))
    page.focus("a")
    for key in ("n", "ArrowRight", "End", "Home", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert page.get_attribute("a:focus", "href") == "/#from=2"
    page.locator("#graph .goal circle").click()
    page.reload()
    assert page.inner_text("#verdict") == "Move 6"


def test_arrows_on_one_line_both_show_and_numbers_cover_nothing(visit, tmp_path):
    """Away 4 stops short of a loose ball that he should have run onto, between two opponents."""
    start = setup(BASIC, {9: (5, 17), 8: (4, 19)}, {4: (3, 18)}, (9, 18), dice=[6], to_move=1)
    steps = [(3, 18), (5, 18), (5, 18), (5, 19), (5, 19), (6, 20)]
    analysis = analyse(replay_of(start, ONE, *steps, DONE))
    (path := tmp_path / "report.html").write_text(report_page(analysis), encoding="utf-8")
    page = visit(f"{path.as_uri()}#move=1")

    def boxes(selector):
        return page.eval_on_selector_all(selector, "all => all.map(each => each.getBoundingClientRect().toJSON())")

    def meet(one, other):
        return all(
            one[low] < other[high] and other[low] < one[high] for low, high in (("left", "right"), ("top", "bottom"))
        )

    numbers, shirts = boxes(".number > :first-child"), boxes(".figure polygon:nth-child(2)")
    assert len(numbers) == 5
    assert not any(itertools.starmap(meet, [*itertools.combinations(numbers, 2), *itertools.product(numbers, shirts)]))
    assert not any(itertools.starmap(meet, [(boxes(".played .shaft")[0], boxes(".better .shaft")[0])]))


def test_a_folder_has_a_page_that_names_each_manager_and_opens_its_positions(visit, tmp_path):
    replay_of(open_goal([3]), ONE, DONE, names=(NAME, "Bob")).save(tmp_path / "a.json")
    replay_of(open_goal([3]), ONE, DONE, names=("Cy", "Cy")).save(tmp_path / "b.json")
    assert main(["analyse", str(tmp_path), "--html", str(tmp_path / "all.html")]) == 0
    page = visit((tmp_path / "all.html").as_uri())
    assert set(page.locator(".manager h2").all_text_contents()) == {NAME, "Bob", "Cy"}
    page.get_by_role("button", name="by Cy, when choosing").click()
    page.reload()
    assert "Shoot with Cy's 9" in page.inner_text("#better-plan")
    assert page.inner_text("#source").endswith("b.json")
    assert not re.search(r"\b(home|away)\b", page.inner_text("aside"), re.IGNORECASE)
    assert page.locator("img").count() == 0


def test_a_replay_without_moves_has_a_report(visit, tmp_path):
    empty = analyse(replay_of(open_goal()))
    (path := tmp_path / "report.html").write_text(report_page(empty), encoding="utf-8")
    assert "stops before full time" in visit(path.as_uri()).inner_text("#warnings")
