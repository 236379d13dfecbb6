import hashlib

import numpy as np
import pytest

from soccero_gym import Game, InputError, Rules
from soccero_gym.observations.grid import LEDGER, PLANES, ledger_names
from soccero_gym.observations.kinds import OBSERVATIONS, observation_space, observe
from soccero_gym.observations.vector import vector_names
from soccero_gym.states import stack
from tests.boards import random_rules
from tests.pitch import BASIC, setup, wander


def positions(rules, seed):
    game = Game(rules, seed=seed)
    return [*(each.clone() for each in wander(game, seed, offences=0.06)), game]


@pytest.mark.parametrize("kind", OBSERVATIONS)
@pytest.mark.parametrize("seed", range(12))
def test_observations_keep_their_bounds_on_any_board(kind, seed):
    rules = random_rules(seed, standard_board=seed < 2)
    space, states = observation_space(rules.board, kind), stack(positions(rules, seed))
    for side in (0, 1):
        assert all(each in space for each in observe(rules, states, kind, side))


@pytest.mark.parametrize("kind", ["vector", "grid"])
def test_changing_anything_that_the_rules_remember_changes_the_observation(kind):
    rules, rng, changed = Rules.extended(turns_per_half=40, shootout=True), np.random.default_rng(0), set()
    saves = [game.state()["position"] for game in positions(rules, 1)]
    assert not any(any(save["barred"]) for save in saves if save["phase"] == "place")  # so none is off the grid
    for key in sorted(set(saves[0]) - {"restart_taker"}):  # which only words the commentary
        donors = list({repr(save[key]): save[key] for save in saves}.values()) + {"retakes": [1], "headers": [1]}.get(
            key, []
        )
        for index in rng.permutation(len(saves))[:15]:
            value = donors[rng.integers(len(donors))]
            try:
                pair = [Game.from_position(rules, saves[index] | edit, seed=0) for edit in ({}, {key: value})]
            except InputError:
                continue
            can_occur = {"placed": pair[0].phase == "lift", "barred": pair[0].phase != "place"}.get(key, True)
            if pair[0].state() != pair[1].state() and can_occur:
                assert not np.array_equal(*observe(rules, stack(pair), kind, 0)), key
                changed.add(key)
    assert len(changed) >= 17


@pytest.mark.parametrize("kind", OBSERVATIONS)
def test_the_dice_to_come_are_not_in_it(kind):
    assert np.array_equal(*observe(BASIC, stack([Game(BASIC, seed=0), Game(BASIC, seed=1)]), kind))


def test_the_vector_is_in_the_agent_s_frame():
    game = setup(BASIC, {1: (3, 20)}, {4: (3, 23)}, 1, score=[2, 0])
    home, away = (
        dict(zip(vector_names(11), observe(BASIC, stack([game]), "vector", side)[0], strict=True)) for side in (0, 1)
    )
    assert (home["own_1_x"], home["own_1_y"], home["lead"]) == pytest.approx((-2 / 3, 7 / 13, 0.5))
    assert (away["opponent_1_x"], away["opponent_1_y"], away["lead"]) == pytest.approx((2 / 3, -7 / 13, -0.5))
    assert (home["is_home"], home["own_1_holder"], away["is_home"], away["own_2_sent_off"]) == (1, 1, 0, 1)
    assert home["opponent_reach"] == away["own_reach"] == pytest.approx(4 / 6)


def test_the_grid_is_in_the_agent_s_frame_with_exact_counts():
    grid = observe(BASIC, stack([setup(BASIC, {1: (3, 20)}, {}, 1, score=[40, 0], turn=33)]), "grid", 1)[0]
    assert [grid[PLANES.index(plane), 6, 15] for plane in ("own", "opponent", "shirt", "ball")] == [0, 1, 2, 1]
    counts = dict(zip(ledger_names(11), grid[LEDGER].reshape(-1, 3) @ [1, 32, 1024], strict=False))
    assert (counts["turn"], counts["opponent_goals"], counts["own_goals"]) == (33, 40, 0)


def test_stable_baselines_does_not_take_the_grid_for_an_image():
    from stable_baselines3.common.preprocessing import is_image_space

    assert not is_image_space(observation_space(BASIC.board, "grid"))


@pytest.mark.parametrize(
    ("kind", "digest"), [("vector", "0586fe53d7e92dcb"), ("grid", "3a3da52e1fa6107a"), ("squares", "f23190e97e67827d")]
)
def test_the_v0_observations_are_frozen(kind, digest):
    rules = Rules.extended(referee="strict")
    game, games = Game(rules, seed=5), []
    while not game.over:
        games.append(game.clone())
        game.step(game.legal_actions()[len(games) * 7 % len(game.legal_actions())])
    rounded = np.round(observe(rules, stack(games), kind).astype(float) * 999).astype("<i4")
    assert hashlib.sha256(rounded.tobytes()).hexdigest()[:16] == digest
