import numpy as np
import pytest

from soccero_agents.core.plans import END
from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_gym import Game
from soccero_gym.states import stack
from soccero_gym.toolkit import tables_of
from tests.pitch import BASIC, EXTENDED, wander


def positions(rules, seed):
    return [game.clone() for game in wander(Game(rules, seed=seed), seed, offences=0.0)][:300]


@pytest.mark.parametrize("rules", [BASIC, EXTENDED])
@pytest.mark.parametrize("replies", [0, 2])
def test_a_plan_is_legal_and_only_its_last_action_rolls_or_ends_the_turn(champion, rules, replies):
    games = positions(rules, 3)
    plans = shortlist(stack(games), tables_of(rules).base, champion.network.value_function, 8, replies).plans
    for game, listed in zip(games, plans.tolist(), strict=True):
        for *lead_up, last in ([action for action in plan if action != END] for plan in listed if plan[0] != END):
            copy = game.clone()
            for action in lead_up:
                copy.step(action)
            before, after = stack([game, copy])[["stream", "turn", "to_move"]].tolist()
            assert before == after
            assert last in copy.legal_actions()
    assert (plans != END).sum(axis=2).max() > 6  # three runs or more


def test_the_planner_does_not_see_the_dice_to_come(champion):
    games = positions(EXTENDED, 4)
    first, second = (
        champion.network.score(stack([game.clone(seed=seed) for game in games]), 8, True) for seed in (0, 1)
    )
    assert all(map(np.array_equal, first, second))
