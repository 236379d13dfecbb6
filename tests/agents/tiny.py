"""Training configs that take a moment."""

import json

from soccero_agents.training import Config
from soccero_gym import Rules

ROLLOUT = 128
TINY_DUEL = Config(rules=Rules.extended(turns_per_half=2), matches=32, rollout=4, check_steps=10**6)  # has no league
TINY_OWN = TINY_DUEL.replace(snapshot_steps=2 * ROLLOUT, pool=2, rating_games=2, league=0.5)  # and no sizes
TINY = TINY_OWN.replace(width=16, units=8)
TINY_TOML = 'rules = "five_a_side"\nmatches = 32\nrollout = 8\ncheck_steps = 1_000_000'


def trained(config, rollouts, seed=0, network=None):
    from soccero_agents.policies.network import Source  # these need torch, which the rest of this file does not
    from soccero_agents.training.learner import Learner

    source = network and Source.of(network)
    learner = Learner(Config.of(config, source and source.defaults), seed, source)
    learner.begin()
    for _ in range(rollouts):
        learner.advance()
    return learner


def first_shard(learner):
    """With the matches and the rollout of the last iteration."""
    return learner.workers.here.shards[0]


def digests(folder):
    return [json.loads((folder / name / "manager.json").read_text())["sha256"] for name in ("best", "latest")]
