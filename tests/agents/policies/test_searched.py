import numpy as np
import pytest
import torch

from soccero_agents.policies import PitchNet, SquareNet
from soccero_agents.policies.policy import Rollout
from soccero_agents.training.ppo import weights_of
from soccero_gym import Games, InputError
from soccero_gym.toolkit import tables_of
from tests.agents.networks import Plain
from tests.agents.tiny import first_shard, trained

SMALL = {"rules": "five_a_side", "teacher": "search", "matches": 64, "shards": 1, "rollout": 4, "shaping": 1.0}
FROZEN = {**SMALL, "learning_rate": 1e-9}
NEVER = 1e-9


def gains(matches, games, actions):
    """Of each action, by outcome: the change in the mover's standing, the action's row, and the chance."""
    children, parents, chances = games.outcomes(actions)
    after, before = (
        matches.objective.standings(each.states, tables_of(games.rules).base) for each in (children, games)
    )
    return (after - before[parents]) * (1 - 2 * games.to_move[parents]), parents, chances


def test_a_search_teaches_what_an_untrained_network_does_not_know():
    """With the potential as its only guess, it prefers the actions that gain at once."""
    matches = first_shard(trained({**FROZEN, "full_searches": 1.0}, 1, network=Plain)).matches
    games = Games(Games.wrap(matches.setup.rules, matches.seats.states))
    masks = games.action_masks()
    with torch.no_grad():
        choices = matches.step(masks.argmax(axis=1)).hindsight["choices"]
    assert choices.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert not choices[~masks].any()
    rows, actions = masks.nonzero()
    gained, parents, chances = gains(matches, games[rows], actions)
    worths = np.bincount(parents, chances * gained)
    assert (choices[rows, actions] * worths).sum() > (worths / masks.sum(axis=1)[rows]).sum()


def test_only_searched_steps_teach_the_policy():
    learner = trained({**SMALL, "matches": 4, "rollout": 24, "simulations": 4}, 1, network=SquareNet)
    steps = first_shard(learner).rollout.observations
    assert 4 < sum("choices" in seen for seen in steps) < 20
    for seen in steps:
        assert bool(learner.policy.evaluate(seen, None)[0].any()) == ("choices" in seen)


@pytest.mark.parametrize("side", [0, 1])
def test_a_tackle_pays_its_average_however_the_dice_fall(side):
    matches = first_shard(trained({**FROZEN, "full_searches": NEVER}, 1, network=SquareNet)).matches
    games = Games.new(matches.setup.rules, 200, seed=0)
    while True:
        rows, actions = games.action_masks().nonzero()
        gained, parents, chances = gains(matches, games[rows], actions)
        spreads = np.bincount(parents, chances * gained**2) - np.bincount(parents, chances * gained) ** 2
        if len(found := np.flatnonzero((spreads > 1e-3) & (games.to_move[rows] == side))):
            break
        masks = games.action_masks()
        games.step((masks * matches.rng.random(masks.shape)).argmax(axis=1))
    live = Games.wrap(games.rules, matches.seats.states)
    live[matches.everyone] = games[int(rows[found[0]])]
    live.reseed(0)
    with torch.no_grad():
        rewards = matches.step(np.full(len(live), actions[found[0]])).rewards
    assert len(set(live.to_move)) == 2
    assert rewards == pytest.approx(np.bincount(parents, chances * gained)[found[0]], abs=1e-4)


def test_side_targets_fade_over_what_follows_in_the_same_match_with_the_movers_first():
    policy = trained(SMALL, 0, network=SquareNet).policy
    homes = [1.0, 2.0, 3.0, 4.0]
    seen = [
        {"sides": torch.tensor([side]), "side_targets": torch.tensor([[[home], [-home]]])}
        for side, home in zip([0, 1, 0, 0], homes, strict=True)
    ]
    zeros, discounts = np.zeros((4, 1)), np.array([[-1.0], [-1.0], [0.0], [1.0]])
    policy.advantages(Rollout(seen, zeros, zeros, zeros, zeros, discounts), np.zeros(1), 0.9)
    found = torch.cat([each["side_targets"] for each in seen]).numpy()
    assert found == pytest.approx(np.array([[2.44, -2.44], [-2.8, 2.8], [3, -3], [4, -4]]))


def test_side_outputs_are_taught_and_their_shape_is_checked():
    config = {**SMALL, "simulations": 2, "full_searches": NEVER}
    before, after = (weights_of(trained(config, rollouts, network=PitchNet).policy) for rollouts in (0, 1))
    assert (before["net.side_head.weight"] != after["net.side_head.weight"]).any()

    class Short(Plain):
        def with_side_outputs(self, observations, masks):
            return (*self(observations, masks), torch.zeros(len(masks), 1))

    with pytest.raises(InputError, match=r"side outputs have shape \(64, 1\), not \(64, 40\)"):
        trained(config, 1, network=Short)


def test_it_searches_under_several_rule_sets_and_against_an_opponent():
    config = {**SMALL, "rules": ["basic", "extended"], "opponent": ["easy", "self"], "simulations": 2, "matches": 16}
    shard = first_shard(trained({**config, "full_searches": 1.0}, 1, network=SquareNet))
    assert set(shard.matches.seats.info["rules"]) == {0, 1}
    for seen in shard.rollout.observations:
        assert (seen["choices"] * seen["masks"]).sum(dim=1).numpy() == pytest.approx(1, abs=1e-5)
