"""`outcomes` against plain `Game.step` with every roll of the dice."""

import json
import math
from collections import Counter

import numpy as np
import pytest

from soccero_gym import Game, IllegalActionError, InputError, OutOfDiceError, Rules, outcomes
from soccero_gym.outcomes import outcomes_of
from soccero_gym.states import as_games, stack
from tests.boards import SWITCHES, random_rules
from tests.pitch import BASIC, DONE, ONE, SHOOT, TWO, action_for, play, setup, wander

SCORES = 28 / 36  # a kick of a shoot-out, or a charted penalty


def key(game):
    return json.dumps([game.position(), game.memory()])


def every_roll(game, action, faces=()):
    """The probability of each position. With no dice of its own, a game refuses a move that needs another face."""
    trial, found = game.clone(), Counter()
    try:
        trial.step(action, dice=faces)
    except OutOfDiceError:
        for face in range(1, 7):
            found.update(every_roll(game, action, (*faces, face)))
        return found
    return Counter({key(trial): 6.0 ** -len(faces)})


def without_dice(game):
    return Game.from_state({**game.state(), "dice": []})


def listed(game, action):
    """Checks what holds of any move."""
    before, pairs = game.state(), game.outcomes(action)
    found = {key(child): probability for probability, child in pairs}
    assert len(found) == len(pairs) and game.state() == before
    assert sum(found.values()) == pytest.approx(1, abs=1e-12) and min(found.values()) > 0
    for _, child in pairs:
        again = game.clone()
        again.step(action, dice=child.last_dice)
        assert (key(again), again.last_events) == (key(child), child.last_events)
        assert again.legal_actions() == child.legal_actions()
    return found


def tackler_ready(rules, **more):
    """Away's shirt 1 is about to tackle home's, in the penalty area."""
    game = play(setup(rules, {1: (9, 22)}, {1: (7, 22)}, 1, [2], crowd=True, to_move=1, **more), ONE, (7, 22))
    return game, action_for(game, (9, 22))


@pytest.mark.parametrize("seed", range(12))
def test_outcomes_are_those_of_every_roll_in_random_matches(seed):
    rules, tried = random_rules(seed, standard_board=seed % 3 == 0).replace(shootout=False), set()
    rng = np.random.default_rng(seed)
    for game in wander(Game(rules, seed=seed), seed, offences=0.1):
        action, trial = rng.choice(game.legal_actions()), game.clone()
        trial.step(action)
        if (kind := (game.phase, len(trial.last_dice), *trial.last_events)) not in tried:
            tried.add(kind)
            assert listed(game, action) == pytest.approx(every_roll(without_dice(game), action))


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_shot_and_a_tackle_with_each_switch_turned_over(switch):
    every = dict.fromkeys(SWITCHES, True) | {"referee": "strict"}
    needing = {"air": {"headers": False}, "set_pieces": {"start_kick": False}, "fouls": {"referee": None}}
    rules = Rules(**every | {"penalty_chart": False, switch: not every[switch]} | needing.get(switch, {}))
    shooter = setup(rules, {1: (9, 21)}, {}, 1, [4, 4, 6])
    aiming = play(shooter.clone(), SHOOT)
    for game, action in [(shooter, SHOOT), (aiming, aiming.legal_actions()[1]), tackler_ready(rules)]:
        assert listed(game, action) == pytest.approx(every_roll(without_dice(game), action))


def test_a_foul_that_goes_straight_to_the_penalty_chart():
    game, tackle = tackler_ready(Rules.basic(fouls=True, penalty_chart=True))
    assert listed(game, tackle) == pytest.approx(every_roll(game, tackle))


def test_a_tackle_that_goes_through_a_review_and_the_chart_to_a_shootout():
    card = {"home": ["RED? VAR"] * 11, "away": ["RED? VAR"] * 11}
    rules = Rules.basic(fouls=True, referee=card, penalty_chart=True, shootout=True)
    game, tackle = tackler_ready(rules, half=2, turn=44, score=[0, 1])
    listed(game, tackle)
    shootout = sum(probability for probability, child in game.outcomes(tackle) if "shootout" in child.last_events)
    assert shootout == pytest.approx(1 / 6 * 4 / 6 * SCORES)  # equal dice, a review for the holder, and a goal


def test_a_shootout_ends_as_the_rules_give_on_paper_and_as_it_does_in_play():
    game = play(setup(Rules.basic(shootout=True), {1: (9, 12)}, {}, 1, [1], half=2, turn=44), ONE)
    found = listed(game, DONE)
    by_score = {tuple(json.loads(text)[0]["shootout"]): probability for text, probability in found.items()}
    level_after_five = sum((math.comb(5, k) * SCORES**k * (1 - SCORES) ** (5 - k)) ** 2 for k in range(6))
    drawn = level_after_five * (SCORES**2 + (1 - SCORES) ** 2) ** 25
    assert sum(chance for (home, away), chance in by_score.items() if home == away) == pytest.approx(drawn)
    assert sum(chance for (home, away), chance in by_score.items() if home > away) == pytest.approx((1 - drawn) / 2)
    played = Counter(tuple(play(game.clone(seed), DONE).position()["shootout"]) for seed in range(3000))
    assert set(played) <= set(by_score)
    assert all(
        abs(played[score] - 3000 * chance) < 4 * (3000 * chance) ** 0.5 + 2 for score, chance in by_score.items()
    )


def test_a_batch_gives_what_its_matches_give_alone_and_a_finished_one_gives_itself():
    rules = Rules.extended(turns_per_half=6, shootout=True, penalty_chart=True)
    game = Game(rules, seed=1)
    games = [*(each.clone() for each in wander(game, 1)), game]
    games += [Game(rules, seed=seed) for seed in range(100)]  # more children than there is room for at first
    actions = [max(each.legal_actions(), default=999) for each in games]
    children, parents, probabilities = outcomes_of(rules, stack(games), np.array(actions))
    alone = [[(1, each)] if each.over else each.outcomes(action) for each, action in zip(games, actions, strict=True)]
    assert parents.tolist() == [row for row, pairs in enumerate(alone) for _ in pairs]
    assert probabilities.tolist() == [probability for pairs in alone for probability, _ in pairs]
    assert list(map(key, as_games(rules, children))) == [key(child) for pairs in alone for _, child in pairs]
    assert len(outcomes_of(rules, stack([]), []).children) == 0


def test_children_have_dice_of_their_own_which_repeat_from_the_seed():
    def next_die(game):
        return play(game, DONE, ONE).last_dice

    agreeing, streams = 0, set()
    for seed in range(300):
        game = setup(BASIC, {1: (9, 12)}, {}, 1).clone(seed)
        children = [child for _, child in game.outcomes(ONE)]
        assert children[0].state() == game.outcomes(ONE)[0][1].state()
        streams |= {child.state()["dice"] for child in children}
        (face,) = play(game, ONE).last_dice
        agreeing += next_die(children[face - 1]) == next_die(game)
    assert len(streams) == 6 * 300 and 25 < agreeing < 75


def test_children_of_a_game_with_a_list_of_dice_know_nothing_of_it():
    ones, sixes = ([child.state() for _, child in Game(BASIC, dice=[face] * 9).outcomes(TWO)] for face in (1, 6))
    assert ones == sixes


def test_bad_actions_and_too_many_outcomes_are_refused(monkeypatch):
    game = Game(BASIC, seed=0)
    for action in (0, -1, 521, None):
        with pytest.raises(IllegalActionError):
            game.outcomes(action)
    for actions in ([521], [-2], [1.0], [ONE, ONE], ONE):
        with pytest.raises(InputError, match="whole number"):
            outcomes_of(BASIC, stack([game]), actions)
    monkeypatch.setattr(outcomes, "MAX_CHILDREN", 100)
    with pytest.raises(InputError, match="more than 100 outcomes"):
        outcomes_of(BASIC, stack([game] * 10), [TWO] * 10)
