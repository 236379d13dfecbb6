import itertools
import json

import numpy as np
import pytest

from soccero_agents.analysis import analyse, analyses, error_per_turn, prospects
from soccero_agents.analysis.analyst import Analyst
from soccero_agents.analysis.judging import grade
from soccero_agents.search import SearchManager
from soccero_gym import Game, InputError, Rules, load_manager
from soccero_gym.render.moves import moves_from, play
from soccero_gym.replay import Replay
from tests.agents.analysis.matches import SHORT, open_goal, played, replay_of
from tests.pitch import BASIC, DONE, KICK, ONE, SHOOT, TWO, setup

OFFICIALS = Rules.extended(turns_per_half=5, referee="strict", goal_review=True, penalty_chart=True, shootout=True)


def unruly(rules, seed):
    """`hard` against itself, with some moves random, illegal or late."""
    game, rng, manager, moves = Game(rules, seed=seed), np.random.default_rng(seed), load_manager("hard", rules), []
    start = game.clone()
    while not game.over:
        mask = game.action_mask()
        options = [-1, rng.choice(np.flatnonzero(~mask)), rng.choice(np.flatnonzero(mask))]
        moves.append(int(rng.choice([*options, manager.act([game], mask[None], rng)[0]], p=[0.04, 0.06, 0.2, 0.7])))
        play(game, moves[-1])
    return Replay.from_moves(start, moves)


@pytest.mark.parametrize(("rules", "seed"), [(SHORT, 0), (OFFICIALS, 1), (OFFICIALS, 2)], ids=str)
def test_every_move_is_accounted_for(rules, seed, monkeypatch):
    monkeypatch.setattr(prospects, "FINEST", 1 / 10)
    replay, counts = unruly(rules, seed), []
    data = json.loads(analyse(replay, progress=lambda *count: counts.append(count)).to_json())
    assert counts == sorted(counts)
    assert counts[-1] == (len(replay), len(replay))
    assert data["end"] == {0: 1, 1: 0, None: 0.5}[replay.game().winner]
    points = data["start"]
    for move, entry in zip(moves_from(replay.game(0), replay.moves), data["moves"], strict=True):
        assert entry["side"] == move.side
        assert entry["best"] in move.before.legal_actions()
        assert entry["error"] >= 0
        assert move.action is None or (entry["best"] == move.action) == (entry["error"] == 0)
        assert move.after.last_dice or entry["luck"] == 0
        points += entry["luck"] + entry["revision"] - (1 - 2 * move.side) * entry["error"]
        assert points == pytest.approx(entry["points"])
    for side, totals in enumerate(data["sides"]):
        errors = sum(move["error"] for move in data["moves"] if move["side"] == side)
        assert sum(totals["errors"].values()) == pytest.approx(errors)
    assert sum(side["error"] for side in data["sides"]) > 0


def test_luck_is_zero_over_all_the_rolls():
    lucks = [analyse(replay_of(open_goal([die]), ONE)).moves[0]["luck"] for die in range(1, 7)]
    assert max(lucks) > 0.001
    assert sum(lucks) == pytest.approx(0, abs=1e-6)


def test_the_dice_do_not_change_an_error():
    errors = [analyse(replay_of(open_goal(dice), TWO)).moves[0]["error"] for dice in ([1, 2], [6, 5])]
    assert errors[0] == pytest.approx(errors[1], abs=1e-6)


@pytest.mark.parametrize("by", [None, "hard"])
def test_passing_up_an_open_goal_is_blamed_where_it_was_chosen(by):
    worst = analyse(replay_of(open_goal([3]), ONE, DONE), by).explain(1)
    assert worst["error"] > 0.03
    assert worst["kind"] == "kicks"
    assert worst["better"]["steps"][0]["action"] == SHOOT
    assert worst["played"]["text"].startswith("Roll one die: with a 3, end the turn")


def test_a_bad_run_is_blamed_once():
    """Only away 4 can reach the loose ball, with all six points. Once another is picked, that chance is gone."""
    start = setup(BASIC, {9: (9, 16)}, {4: (3, 18)}, (9, 18), dice=[6], to_move=1)
    errors = [move["error"] for move in analyse(replay_of(start, ONE, (1, 19), (1, 20), (1, 20), (1, 21))).moves[1:]]
    good = analyse(replay_of(start, ONE, (3, 18), (9, 18))).moves[1:]
    assert [move["error"] for move in good] == [0, 0]
    assert errors[0] > 0.02
    assert sum(errors[1:]) < errors[0] / 2


def test_targets_that_all_score_are_all_best():
    for x in (9, 10, 11):
        analysis = analyse(replay_of(open_goal([4, 3, 6]), SHOOT, (x, 26)))
        assert analysis.moves[1]["error"] == 0
        assert analysis.moves[1]["best"] == analysis.moves[1]["action"]


def test_expected_goals_are_the_chance_before_the_dice():
    scored = 0
    for dice in itertools.product(range(1, 7), repeat=3):
        game = open_goal(dice)
        game.step(SHOOT)
        scored += any(game.outcomes(aim)[0][1].score == (1, 0) for aim in game.legal_actions())
    for dice in ([1, 1, 1], [4, 3, 6]):
        home, away = analyse(replay_of(open_goal(dice), SHOOT)).sides
        assert (home["expected_goals"], away["expected_goals"]) == pytest.approx((scored / 216, 0))


def test_a_charted_penalty_counts_only_if_it_is_won():
    rules = Rules.basic(fouls=True, penalty_chart=True)  # a ninth of the saves rebound into the goal
    for dice, expected in (([1, 3, 3, 4, 4], 28 / 36 + 6 / 36 / 9), ([1, 5, 2], 0)):
        start = setup(rules, {9: (9, 23)}, {4: (9, 22)}, 9, dice=dice, to_move=1)
        home, away = analyse(replay_of(start, ONE, (9, 22), (9, 23))).sides
        assert (home["expected_goals"], away["expected_goals"]) == pytest.approx((expected, 0))


def test_turns_of_a_decided_match_hardly_count():
    level, decided = (analyse(replay_of(open_goal([3], score=[0, goals]), ONE, DONE)).sides[0] for goals in (0, 9))
    assert level["turns"] == decided["turns"] == level["open_turns"] == 1
    assert decided["open_turns"] < 0.1


def test_a_replay_may_stop_anywhere():
    start = open_goal([3, 4])
    for count in range(3):
        analysis = analyse(replay_of(start, *[ONE, KICK][:count]))
        assert (len(analysis.moves), analysis.finished) == (count, False)
        assert 0 < analysis.end < 1
        assert f"stops before full time, after {count} move" in str(analysis)


def test_any_manager_can_be_the_analyst():
    def evaluate(games):
        return np.zeros((len(games), SHORT.board.actions)), np.where(games.to_move, -0.5, 0.5)

    replay = replay_of(open_goal([3], SHORT), ONE, DONE)
    lowest = analyse(replay, lambda observation, mask: mask.argmax())
    assert "cannot judge a position" in lowest.warnings[0]
    assert analyse(replay, SearchManager(SHORT, evaluate, simulations=2)).end == 0.75
    assert analyse(replay, "champion-v0+search").end == analyse(replay).end
    with pytest.raises(InputError, match="the analyst's action 0"):
        analyse(replay, lambda observation, mask: 0)


def test_a_users_network_can_be_the_analyst():
    torch = pytest.importorskip("torch")

    class Optimist(torch.nn.Module):
        def forward(self, observations, masks):
            return torch.zeros(masks.shape), torch.full((len(masks),), 0.5)

    analysis = analyse(replay_of(open_goal([3], SHORT), ONE, DONE), Optimist())
    assert (analysis.end, len(analysis.warnings)) == (pytest.approx(0.25), 1)  # away is to move, and it stops early


def test_other_rules_are_said_but_not_another_length():
    assert not Analyst("basic").warnings + Analyst("extended").warnings + Analyst(SHORT).warnings
    assert "learnt the game under other rules" in Analyst(SHORT.replace(offside=False)).warnings[0]
    small = analyse(played(Rules.load("five_a_side").replace(turns_per_half=3), "random", "easy"))
    assert small.analyst == "hard-v0"
    assert "rough" in small.warnings[0]


def test_every_error_has_its_better_move_and_a_reason(monkeypatch):
    monkeypatch.setattr(prospects, "FINEST", 1 / 10)
    analysis = analyse(unruly(OFFICIALS.replace(turns_per_half=12), 3))
    graded = {number for number, move in enumerate(analysis.moves, 1) if move["grade"] != "good"}
    assert {move["move"] for move in analysis.worst} >= graded
    for move in analysis.worst:
        assert move["why"].endswith(".")
        assert all(0 <= move[plan][key] <= 1 for plan in ("played", "better") for key in ("goal", "concede"))


def test_the_reason_names_the_tackle_that_is_avoided_or_the_shot_that_is_blocked():
    start = setup(BASIC, {9: (9, 15)}, {4: (9, 20)}, 9, dice=[4])
    careless, careful = (replay_of(start, ONE, (9, 15), square) for square in ((9, 19), (13, 19)))
    assert "avoids the tackle by away 4" in reason(careless, careful)
    start = setup(BASIC, {9: (9, 21)}, {4: (5, 23), 0: (7, 25)}, 9, dice=[2, 2], to_move=1, turn=43)
    idle, blocking = replay_of(start, TWO, DONE), replay_of(start, TWO, (5, 23), (9, 23))
    assert reason(idle, blocking).startswith("It blocks the way for a shot by home 9: home scores")


def reason(*replays):
    """For the second's plan against the first's, after their first roll."""
    plans = [list(moves_from(replay.game(0), replay.moves))[1:] for replay in replays]
    return prospects.difference(plans[0][0].before, *prospects.prospects(Analyst(BASIC), plans))


@pytest.mark.parametrize(("error", "name"), [(0.05996, "blunder"), (0.0594, "mistake"), (0.00996, "inaccuracy")])
def test_a_grade_agrees_with_the_figure_that_is_shown(error, name):
    assert grade(error) == name


def test_a_managers_error_a_turn_is_over_all_its_matches():
    wasteful, clinical = replay_of(open_goal([3]), ONE, DONE), replay_of(open_goal([4, 3, 6]), SHOOT, (9, 26))
    sides = [analyse(replay).sides[0] for replay in (wasteful, clinical)]
    expected = sides[0]["error"] / sum(side["open_turns"] for side in sides)
    assert error_per_turn([wasteful, clinical], [0, 0]) == (pytest.approx(expected), "champion-v0")
    with pytest.raises(InputError, match="a side for each"):
        error_per_turn([wasteful], [])


def test_bad_arguments_are_refused(monkeypatch):
    replay = replay_of(open_goal([3]), ONE, DONE)
    with pytest.raises(InputError, match="progress must be a function"):
        analyse(replay, progress=True)
    with pytest.raises(InputError, match="is not a path"):
        analyse(replay.game())
    with pytest.raises(InputError, match="from 1 to 2"):
        analyse(replay).explain(3)
    monkeypatch.setattr(analyses, "MAX_MOVES", 1)
    with pytest.raises(InputError, match="up to 1 moves, and this replay has 2"):
        analyse(replay)
