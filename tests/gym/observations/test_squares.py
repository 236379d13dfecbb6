import gymnasium
import numpy as np
import pytest

from soccero_gym import Game, Games
from soccero_gym.engine.routes import BLOCKED, judge_shot
from soccero_gym.observations.squares import CONTEXT, FEATURES
from soccero_gym.rules.compile import tables_of
from tests.boards import random_rules
from tests.pitch import BASIC, DONE, KICK, ONE, SHOOT, TWO, at, play, setup, wander


def row(game, action, *names):
    """Some features of a button, or of a square in the mover's frame."""
    features = game.observation("squares")[action if isinstance(action, int) else at(*action)]
    return [int(features[FEATURES.index(name)]) for name in names]


def context(game, *names, side=None):
    entries = game.observation("squares", side=side)[game.rules.board.actions :].ravel()
    return [int(entries[CONTEXT.index(name)]) for name in names]


def test_the_names_fill_the_rows():
    assert Game(BASIC).observation("squares").shape == (521 + len(CONTEXT) / len(FEATURES), len(FEATURES))
    assert len(set(CONTEXT)) == len(CONTEXT)


def test_a_pass_gains_and_an_offside_or_a_gift_loses():
    game = setup(BASIC, {1: (9, 14), 2: (12, 17), 3: (9, 20)}, {1: (6, 17), 2: (16, 18)}, 1, dice=[3, 3, 1])
    play(game, TWO, KICK)
    assert row(game, (12, 17), "player", "open_line", "ball_dx", "ball_dy", "points_left") == [100, 97, 24, 24, 24]
    assert row(game, (12, 17), "gain")[0] > 0
    assert row(game, (9, 20), "offside", "gain") == [100, -50]
    assert row(game, (6, 17), "player", "gain") == [-100, -50]


def test_the_buttons_show_their_chances():
    attack = setup(BASIC, {1: (8, 19)}, {}, 1)
    assert row(attack, SHOOT, "gain") == context(attack, "ball_shot") == [58]  # 7 or more on two dice
    defence = setup(BASIC, {1: (3, 12)}, {4: (3, 16)}, (3, 16))
    assert row(defence, ONE, "gain") == context(defence, "own_reach") == [50]
    assert row(defence, TWO, "gain") == row(defence, DONE, "gain") == [0]


def test_a_defender_sees_whom_he_can_tackle_and_where_he_blocks():
    game = play(setup(BASIC, {1: (5, 5), 2: (11, 3), 3: (16, 12)}, {4: (7, 5)}, (7, 5), dice=[4]), ONE)
    assert row(game, (5, 5), "gain", "tackle_risk") == [100, 85]
    assert row(game, (11, 3), "gain")[0] == 0 < row(game, (11, 3), "prospect")[0]
    assert row(game, (16, 12), "gain", "prospect") == [0, 0]
    assert row(game, (7, 4), "blocks")[0] > row(game, (9, 3), "blocks")[0] > row(game, (4, 3), "blocks")[0] == 0


def test_each_side_sees_its_own_frame_and_only_the_mover_has_actions():
    game = setup(BASIC, {1: (3, 20)}, {4: (3, 23)}, 1, score=[2, 0])
    assert context(game, "lead", "to_move", "own_holds_ball", "opponent_reach") == [50, 100, 100, 66]
    assert context(game, "lead", "to_move", "opponent_holds_ball", "own_reach", side=1) == [-50, 0, 100, 66]
    waiting = game.observation("squares", side=1)
    assert waiting[at(15, 6), FEATURES.index("player")] == -100
    assert not waiting[:521, FEATURES.index("y") :].any()


@pytest.mark.parametrize("seed", range(4))
def test_the_nearest_teammate_is_right_on_any_board(seed):
    rules = random_rules(seed, standard_board=seed == 0)
    width, column = rules.board.width, FEATURES.index("near_teammate")
    for game in [each.clone() for each in wander(Game(rules, seed=seed), seed) if each.to_move == 0][::4]:
        state, rows = Games([game]).states[0], game.observation("squares")
        shirts = [
            shirt for shirt in range(rules.board.players) if shirt != state.runner and not state.barred >> shirt & 1
        ]
        for square in [each for each in game.legal_actions() if each < rules.board.squares][::5]:
            others = [each for each in state.square[shirts] if 0 <= each != square]
            gaps = [max(abs(each % width - square % width), abs(each // width - square // width)) for each in others]
            assert rows[square, column] == max(0, 100 - 8 * min(gaps, default=99))


def test_the_ball_has_a_shot_just_where_the_engine_has_an_open_route():
    rng, tables, seen = np.random.default_rng(0), tables_of(BASIC), set()
    area = [(x, y) for x in range(3, 16) for y in range(17, 25) if (x + y) % 2]
    for _ in range(60):
        holder, *defenders = (area[index] for index in rng.permutation(len(area))[:10])
        game = setup(BASIC, {1: holder}, dict(enumerate(defenders, 1)), 1)
        state = Games([game]).states[0]
        targets = [at(x, 26) for x in range(7, 12) if abs(x - holder[0]) <= 26 - holder[1]]
        is_open = any(judge_shot(state, tables, 1, at(*holder), each, False, False) != BLOCKED for each in targets)
        assert (context(game, "ball_shot")[0] > 0) == is_open
        seen.add(is_open)
    assert seen == {True, False}


def test_an_environment_shows_what_a_game_does():
    env = gymnasium.make("Soccero/Extended-v0", observation="squares")
    observation, info = env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(150):
        assert np.array_equal(observation, env.unwrapped.game.observation("squares"))
        observation, *_, info = env.step(env.action_space.sample(info["action_mask"]))
