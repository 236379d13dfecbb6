import functools

import numpy as np
import pytest
import torch

from soccero_agents.policies import PitchNet, save_manager
from soccero_agents.policies.network import make_network
from soccero_agents.policies.pitch import REACH, SPAN
from soccero_gym import Board, Games, InputError, Rules, load_manager


def positions(rules):
    """From all stages of random matches."""
    games, rng, found = Games.new(rules, 8, seed=0), np.random.default_rng(0), []
    while len(games := games[np.flatnonzero(~games.over)]):
        found += games[np.flatnonzero(games.states["ball"] >= 0)]
        masks = games.action_masks()
        games.step(np.argmax(rng.random(masks.shape) * masks, axis=1))
    return Games(found[::5])


def places_in(game, side):
    """What the network should find, from the position itself."""
    board, position = game.rules.board, game.position()

    def turned(square):
        y, x = divmod(square, board.width)
        return (x, y) if side == 0 else (board.width - 1 - x, board.height - 1 - y)

    ball_x, ball_y = turned(position["ball"])
    is_right = 2 * ball_x >= board.width - 1
    if 2 * ball_x == board.width - 1:
        is_right = side == game.to_move
    found = []
    for team, players in enumerate(position["players"]):
        for x, y in (turned(each) for each in players if each is not None and each >= 0):
            dx, dy = np.clip([(x - ball_x) * (1 if is_right else -1), y - ball_y], -REACH, REACH) + REACH
            square = y * board.width + (x if is_right else board.width - 1 - x)
            found.append(1 + ((team == side) * SPAN + dy) * SPAN + dx)
            found.append(1 + 2 * SPAN**2 + (team == side) * board.width * board.height + square)
    return sorted(found)


@pytest.mark.parametrize("rules", ["extended", "five_a_side"])
def test_it_finds_every_player_as_the_side_in_possession_sees_him(rules):
    games = positions(rules)
    network, observations = make_network(PitchNet, games.rules), torch.from_numpy(games.observations("squares"))
    places = network._places(observations, observations[:, -network.context_rows :].flatten(1).float())
    for game, side, found in zip(games, games.states["last_side"], places, strict=True):
        assert sorted(found[found > 0].tolist()) == places_in(game, side)


def test_its_saved_manager_has_its_policy(tmp_path):
    games = positions("five_a_side")
    network = make_network(PitchNet, games.rules)
    generator = torch.Generator().manual_seed(0)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.1, generator=generator)
    masks = torch.from_numpy(games.action_masks())
    logits, _ = network(torch.from_numpy(games.observations("squares")), masks)
    manager = load_manager(save_manager(network, tmp_path / "mine", games.rules), games.rules)
    expected = (PitchNet.sharpness * logits).masked_fill(~masks, -torch.inf).softmax(1).detach().numpy()
    assert manager.assess(games).probabilities == pytest.approx(expected, abs=1e-4)


def test_a_board_of_ones_own_needs_its_columns():
    rules = Rules.basic(board=Board(pitch_width=19))
    with pytest.raises(InputError, match="must be told the width of this board"):
        make_network(PitchNet, rules)
    with pytest.raises(InputError, match="567 squares cannot have 19 columns"):
        make_network(functools.partial(PitchNet, columns=19), rules)
    assert make_network(functools.partial(PitchNet, columns=21), rules).rows == 27
