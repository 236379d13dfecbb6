"""The environment ids."""

import gymnasium

ENTRY_POINT = "soccero_gym.envs.single:SocceroEnv"
SCENARIO_ENTRY_POINT = "soccero_gym.academy.envs:ScenarioEnv"

IDS = {"Soccero/Basic-v0": "basic", "Soccero/Extended-v0": "extended"}
TACTICS_IDS = {"Soccero/BasicTactics-v0": "basic", "Soccero/ExtendedTactics-v0": "extended"}
# The defaults of those are the ones that learn.
TACTICS_OPPONENTS = ("amateur-v0", "easy-v0", "medium-v0")
TACTICS_DEFAULTS = {"actions": "tactics", "observation": "tactics", "reward": "shaped"}

# The academy's ladder: the files of configs/scenarios/. They are read only when an environment is made.
SCENARIOS = (
    "empty_goal",
    "beat_the_keeper",
    "pass_and_shoot",
    "three_against_one",
    "offside_trap",
    "win_the_ball",
    "counter_attack",
    "corner",
    "free_kick",
    "throw_in",
    "penalty",
    "header_chain",
    "hold_a_lead",
    "chase_a_goal",
)
ACADEMY_IDS = {f"Soccero/Academy{name.title().replace('_', '')}-v0": name for name in SCENARIOS}


def register_environments() -> None:
    tactics = {**TACTICS_DEFAULTS, "opponent": list(TACTICS_OPPONENTS)}
    for ids, defaults in ((IDS, {}), (TACTICS_IDS, tactics)):
        for env_id, rules in ids.items():
            gymnasium.register(
                env_id,
                entry_point=ENTRY_POINT,
                vector_entry_point="soccero_gym.envs.vector:SocceroVectorEnv",
                kwargs={"rules": rules, **defaults},
            )
    for env_id, scenario in {"Soccero/Academy-v0": SCENARIOS[0], **ACADEMY_IDS}.items():
        gymnasium.register(
            env_id,
            entry_point=SCENARIO_ENTRY_POINT,
            vector_entry_point="soccero_gym.academy.envs:ScenarioVectorEnv",
            kwargs={"scenario": scenario},
        )
