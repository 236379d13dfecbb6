"""What stock algorithms learn from the tactics, and what needs no learning. It prints a line of JSON a run."""

import argparse
import json
import tempfile
import time
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN, PPO

from soccero_agents.arena import evaluate, match
from soccero_agents.policies import save_manager
from soccero_gym.sb3 import make_vec_env
from soccero_gym.tactics import PPO_ARGUMENTS, TACTICS

GAMES = 1000


class Fixed:
    """Always one tactic, or with None one at random."""

    observation = "tactics"

    def __init__(self, tactic: int | None) -> None:
        self.tactic = tactic

    def act(self, observations: Any, masks: Any, rng: np.random.Generator) -> Any:
        count = len(observations)
        return rng.integers(len(TACTICS), size=count) if self.tactic is None else np.full(count, self.tactic)


def points(manager: Any, opponent: str, rules: str, games: int) -> float:
    return round(match(manager, opponent, rules, games, workers=1, isolate=False).pairings[0].points.estimate, 3)


def learnt(learner: str, rules: str, seed: int, steps: int) -> dict[str, Any]:
    env_id = f"Soccero/{rules.title()}Tactics-v0"
    model: PPO | DQN
    if learner == "published":
        model = PPO("MlpPolicy", make_vec_env(env_id, 256), seed=seed, device="cpu", **PPO_ARGUMENTS)
    else:
        model = (PPO if learner == "ppo" else DQN)("MlpPolicy", f"soccero_gym:{env_id}", seed=seed, device="cpu")
    start = time.process_time()
    model.learn(steps)
    found: dict[str, Any] = {"seconds": round(time.process_time() - start)}
    with tempfile.TemporaryDirectory() as folder:
        save_manager(model, folder)
        found |= {each: points(folder, each, rules, GAMES) for each in ("easy", "medium")}
        if learner == "published":
            found["score"] = round(evaluate(folder, rules, workers=1)["score"]["estimate"])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learner", choices=("ppo", "dqn", "published", "fixed"), help="the first two with all defaults")
    parser.add_argument("rules", choices=("basic", "extended"))
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1_000_000, 2_000_000])
    arguments = parser.parse_args()
    learner, rules, steps = arguments.learner, arguments.rules, arguments.steps
    torch.set_num_threads(1)
    if learner == "fixed":
        for name, tactic in [("at random", None), *zip(TACTICS, range(len(TACTICS)), strict=True)]:
            print(json.dumps({"rules": rules, "tactic": name, "easy": points(Fixed(tactic), "easy", rules, 400)}))
        return
    for seed in arguments.seeds:
        run = {"learner": learner, "rules": rules, "seed": seed, "steps": steps}
        print(json.dumps(run | learnt(learner, rules, seed, steps)), flush=True)


if __name__ == "__main__":
    main()
