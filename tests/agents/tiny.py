"""Training configs that take a moment."""

import json

from soccero_agents.training.config import Config
from soccero_gym import Rules

ROLLOUT = 256
TINY_OWN = Config(  # for a network that sets its own sizes
    rules=Rules.extended(turns_per_half=3),
    **{"matches": 32, "rollout": 8, "device": "cpu"},
    **{"snapshot_steps": 2 * ROLLOUT, "pool": 2, "rating_games": 2, "league": 0.5, "check_steps": 2 * ROLLOUT},
)
TINY = TINY_OWN.replace(width=16, units=8)
TINY_TOML = 'rules = "five_a_side"\nmatches = 32\nrollout = 8\nwidth = 16\nunits = 8\ncheck_steps = 256\ndevice = "cpu"'


def trained(config, rollouts, seed=0):
    from soccero_agents.training.learner import Learner  # needs torch, which the rest of this file does not

    learner = Learner(config, seed)
    learner.begin()
    for _ in range(rollouts):
        learner.advance()
    return learner


def first_shard(learner):
    """With the matches and the buffer of the last rollout."""
    return learner.squad.crew.first.shards[0]


def digests(folder):
    return [json.loads((folder / name / "manager.json").read_text())["sha256"] for name in ("best", "latest")]
