import numpy as np
import pytest
from scipy.stats import skellam

from soccero_agents.core import evaluator
from soccero_agents.luck import LuckMeter, without_luck
from soccero_agents.luck.rolls import FORESIGHT, Rolls, ScoringRates
from soccero_gym import Game, Games, InputError, Rules, load_manager
from tests.boards import random_rules
from tests.pitch import TWO

SHORT = Rules.load("five_a_side").replace(turns_per_half=6)
OFFICIALS = SHORT.replace(fouls=True, referee="strict", goal_review=True, penalty_chart=True, shootout=True)


def nonsense(games):
    """Far too large, jumpy, and curious about the dice and the row."""
    states = games.states
    return 9.0 * (states["points"] > 5) + states["ball"] % 7 + 3 * states["faces"][:, 0] + np.arange(len(games)) % 3


def play(rules, first, second, count, evaluator=None, offences=0.0):
    """The first manager's results, goal differences and luck."""
    games = Games.new(rules, count, seed=1)
    sides = np.arange(count) % 2
    meter = LuckMeter(rules, sides, evaluator)
    managers = [load_manager(name, rules) for name in (first, second)]
    rng = np.random.default_rng(0)
    while not games.over.all():
        for seat, manager in enumerate(managers):
            rows = np.flatnonzero(games.to_move == (sides + seat) % 2)
            before = games[rows]
            actions = manager.act(before, before.action_masks(), rng)
            wild = rng.integers(Games.SANDGLASS, games.rules.board.actions, len(rows))
            actions = np.where(rng.random(len(rows)) < offences, wild, actions)
            games.step_or_punish(actions, rows)
            meter.add(rows, before, actions, games[rows])
    signs = 1 - 2 * sides
    return games.result * signs, (games.score @ [1, -1]) * signs, meter.totals()


def errors_from_zero(values):
    return np.abs(values.mean(axis=0)) / (values.std(axis=0) / np.sqrt(len(values)))


def test_a_rolls_luck_is_what_fell_less_what_could_have():
    game = Game(Rules.basic())
    before = Games([game])
    action = game.legal_actions()[1]
    assert action == TWO
    game.step(action, dice=[6, 5])
    rolls = Rolls.of(before, np.array([action]), Games([game]))
    assert rolls.luck(rolls.outcomes.states["points"]) == pytest.approx([11 - 7])
    with pytest.raises(InputError, match="one action later"):
        Rolls.of(before, np.array([action]), before)


@pytest.mark.parametrize(("rules", "games"), [(SHORT, 2000), (OFFICIALS, 200)], ids=["plain", "officials"])
def test_the_mean_stays_true_with_a_bad_evaluator_and_players_who_offend(rules, games):
    results, goals, totals = play(rules, "medium", "easy", games, nonsense, offences=0.1)
    assert (errors_from_zero(totals) < 3.5).all()
    points, adjusted = without_luck(results, goals, totals)
    assert errors_from_zero(adjusted - goals) < 3.5
    assert errors_from_zero(points - (results + 1) / 2) < 3.5
    assert adjusted.var() < 1.05 * goals.var()  # the fit finds it out


def test_a_shoot_out_is_all_luck():
    results, _, totals = play(
        OFFICIALS.replace(turns_per_half=1), "beginner", "beginner", 40, lambda games: 0 * games.over
    )
    assert set(results) == {-1, 1}
    assert totals[:, 2:].sum(axis=1) == pytest.approx(results / 2, abs=1e-3)


@pytest.mark.parametrize(
    ("rules", "on_points", "on_goals"), [(Rules.extended(turns_per_half=12), 4, 6), ("five_a_side", 4, 6)]
)
def test_most_of_the_variance_goes(rules, on_points, on_goals):
    results, goals, totals = play(rules, "medium", "medium", 80)
    points, adjusted = without_luck(results, goals, totals)
    assert (results / 2).var() > on_points * points.var()
    assert goals.var() > on_goals * adjusted.var()


@pytest.mark.parametrize("seed", range(3, 9))
def test_any_board_has_an_evaluator(seed):
    totals = play(
        random_rules(seed, standard_board=False).replace(turns_per_half=5), "easy", "random", 4, offences=0.1
    )[2]
    assert np.isfinite(totals).all()
    assert totals.any()


@pytest.mark.parametrize("in_order", [False, True])
def test_a_game_has_no_say_in_the_weights_that_adjust_it(in_order):
    rng = np.random.default_rng(0)
    totals = rng.normal(size=(300, 4))
    goals = totals[:, 0] + rng.normal(size=300) / 10
    changed = goals.copy()
    changed[150:152] += 50
    taken = [each - without_luck(np.zeros(300), each, totals, in_order)[1] for each in (goals, changed)]
    unmoved = np.flatnonzero(np.isclose(*taken, rtol=0, atol=1e-9))
    assert unmoved.tolist() == [game for game in range(300) if (game < 200 if in_order else game // 2 % 10 == 5)]


@pytest.mark.parametrize(
    ("rules", "rows", "cause"),
    [
        (SHORT, [0, 1, 2], "sides of 2 games, so it has no game 2"),
        (SHORT, [0, 1, -1], "no game -1"),
        (SHORT, [0, 1], "one entry for each move"),
        (SHORT, [True, True, False], "whole numbers"),
        (OFFICIALS, [0, 1, 1], "this meter's rules"),
    ],
)
def test_a_meter_refuses_moves_of_other_games(rules, rows, cause):
    before = Games.new(SHORT, 3, seed=0)
    after, actions = Games(before), before.action_masks().argmax(axis=1)
    after.step(actions)
    with pytest.raises(InputError, match=cause):
        LuckMeter(rules, [0, 0]).add(rows, before, actions, after)


def test_any_opinion_can_take_out_luck():
    rules = Rules.basic(turns_per_half=4)
    champion = evaluator("champion-v0", rules)
    forms = ("champion-v0", champion, lambda games: champion(games, False).goals, lambda games: tuple(champion(games)))
    first, *others, from_results = (play(rules, "medium", "medium", 2, form)[2] for form in forms)
    assert first.any()
    assert all(each == pytest.approx(first) for each in others)
    assert np.corrcoef(from_results.ravel(), first.ravel())[0, 1] > 0.5
    with pytest.raises(InputError, match="not a trained manager"):
        LuckMeter(rules, [0], "random")


def test_two_games_are_left_as_they_are():
    points, goals = without_luck([1, 0], [2, 0], np.ones((2, 4)))
    assert (points.tolist(), goals.tolist()) == ([1, 0.5], [2, 0])


def test_expected_points_are_those_of_two_poisson_scorers():
    leads = np.array([-2, 0, 1, 1.25])
    exact = [skellam.sf(-lead, 1, 0.5) + skellam.pmf(-lead, 1, 0.5) / 2 for lead in (-2, 0, 1, 2)]
    found = ScoringRates(2, 1).expected_points(leads, np.full(4, 45 + FORESIGHT), 90)
    assert found == pytest.approx([*exact[:3], 0.75 * exact[2] + 0.25 * exact[3]], abs=1e-6)


@pytest.mark.parametrize("answer", [lambda games: np.full(len(games), np.nan), lambda games: 0.0])
def test_an_evaluator_must_give_a_number_a_match(answer):
    with pytest.raises(InputError, match="a finite number for each"):
        play(SHORT, "easy", "easy", 2, answer)
