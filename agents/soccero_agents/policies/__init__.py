"""The torch networks, and what each needs from a rollout. docs/own-agent.md is the manual."""

# ruff: noqa: E402 (says what to install before it imports)

from soccero_gym.errors import require_extra

require_extra("train", "torch", "sb3_contrib")

from soccero_agents.policies.pitch import PitchNet
from soccero_agents.policies.saving import save_manager
from soccero_agents.policies.squares import SquareNet, SquarePolicy

__all__ = ["PitchNet", "SquareNet", "SquarePolicy", "save_manager"]
