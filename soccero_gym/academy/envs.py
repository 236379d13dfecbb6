"""The Gymnasium environments of a scenario. docs/academy.md describes the arguments."""

from typing import Any

from soccero_gym.academy.batch import ScenarioBatch
from soccero_gym.academy.scenario import Scenario
from soccero_gym.envs.attributes import BatchEnv
from soccero_gym.envs.single import SocceroEnv
from soccero_gym.envs.vector import SocceroVectorEnv


class ScenarioMixin(BatchEnv):
    """Makes any of the environments play a scenario."""

    BATCH = ScenarioBatch

    def _portable(self, name: str, value: Any) -> Any:
        """A scenario goes into a spec as the path of its file, unless it has been changed since."""
        return super()._portable(name, value.file() or value if isinstance(value, Scenario) else value)


class ScenarioEnv(ScenarioMixin, SocceroEnv):
    """The agent plays home. Success pays 1, and everything else 0."""


class ScenarioVectorEnv(ScenarioMixin, SocceroVectorEnv):
    """Episode `i` plays as a single environment seeded `seed + i`."""
