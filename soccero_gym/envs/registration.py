"""The environment ids."""

import gymnasium

IDS = {"Soccero/Basic-v0": "basic", "Soccero/Extended-v0": "extended"}


def register_environments() -> None:
    for env_id, rules in IDS.items():
        gymnasium.register(
            env_id,
            entry_point="soccero_gym.envs.single:SocceroEnv",
            vector_entry_point="soccero_gym.envs.vector:SocceroVectorEnv",
            kwargs={"rules": rules},
        )
