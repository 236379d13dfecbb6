"""Short scenarios, each a position, rules, an opponent and an end condition. docs/academy.md lists them."""

from soccero_gym.academy.scenario import Scenario
from soccero_gym.registration import SCENARIOS

__all__ = ["SCENARIOS", "Scenario"]
