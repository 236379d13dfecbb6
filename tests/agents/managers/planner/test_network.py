import pickle

from soccero_agents.managers.planner import PlannerSettings
from soccero_gym import Game
from soccero_gym.states import stack
from tests.pitch import EXTENDED


def test_a_planner_reaches_a_worker_as_its_weights(champion):
    sent, states = pickle.dumps(champion), stack([Game(EXTENDED, seed=seed) for seed in range(4)])
    assert len(sent) < 1.1 * sum(array.nbytes for array in champion.weights.values())
    assert (
        pickle.loads(sent).network.score(states, 0, True).values.tolist()
        == champion.network.score(states, 0, True).values.tolist()
    )


def test_the_search_widens_with_the_steps_up_to_a_saved_planner_s():
    settings = PlannerSettings(sample=3, sample_steps=100)
    assert [settings.search_width_after(steps) for steps in (0, 99, 250, 10**9)] == [3, 3, 5, 16]
    assert [PlannerSettings(sample=sample, sample_steps=100).search_width_after(500) for sample in (0, 40)] == [16, 40]
