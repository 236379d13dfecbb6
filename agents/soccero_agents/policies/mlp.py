"""Training Stable-Baselines3's own `MlpPolicy`."""

from typing import Any

from sb3_contrib.ppo_mask import MlpPolicy

from soccero_agents.policies.common.recipe import Recipe


class MlpRecipe(Recipe):
    policy = MlpPolicy
    uses_masks = True

    def policy_arguments(self) -> dict[str, Any]:
        return {"net_arch": [self.setup.settings.width, self.setup.settings.units]}
