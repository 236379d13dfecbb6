"""What stock algorithms learn from the tactics, and what needs no learning.

It prints a line of JSON a run. `table` makes the manual's table from those in docs/results/tactics.jsonl.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN, PPO

from soccero_agents.arena import evaluate, match
from soccero_agents.arena.tables import markdown
from soccero_agents.policies import save_manager
from soccero_gym.sb3 import make_vec_env
from soccero_gym.tactics import PPO_ARGUMENTS, TACTICS

GAMES = 1000
RESULTS = Path(__file__).parents[1] / "docs" / "results" / "tactics.jsonl"
LEARNERS = {"ppo": "PPO, all defaults", "dqn": "DQN, all defaults", "published": "PPO, `PPO_ARGUMENTS`"}
COLUMNS = {"steps": ",", "seconds": "d", "easy": ".0%", "medium": ".0%", "score": "d"}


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


def table() -> str:
    """Each cell runs from the least of the seeds to the greatest."""
    runs = [json.loads(line) for line in RESULTS.read_text(encoding="utf-8").splitlines()]
    rows = []
    for rules in ("basic", "extended"):
        here = [run for run in runs if run["rules"] == rules]
        groups = {name: [run for run in here if run.get("learner") == key] for key, name in LEARNERS.items()}
        best = max((run for run in here if run.get("tactic") in TACTICS), key=lambda run: run["easy"])
        groups["The best single tactic"] = [best]
        groups["Tactics at random"] = [run for run in here if run.get("tactic") == "at random"]
        for name, group in groups.items():
            values = {key: sorted(run[key] for run in group if key in run) for key in COLUMNS}
            ends = [[format(end, COLUMNS[key]) for end in each[:1] + each[-1:]] for key, each in values.items()]
            rows.append([name, rules, *(" to ".join(dict.fromkeys(each)) for each in ends)])
    return markdown(["learner", "rules", "steps", "seconds", "from `easy`", "from `medium`", "score"], rows)


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learner", choices=(*LEARNERS, "fixed", "table"))
    parser.add_argument("rules", nargs="?", choices=("basic", "extended"), default="basic")
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1_000_000, 2_000_000])
    arguments = parser.parse_args(words)
    learner, rules, steps = arguments.learner, arguments.rules, arguments.steps
    torch.set_num_threads(1)
    if learner == "table":
        print(table())
    elif learner == "fixed":
        for name, tactic in [("at random", None), *zip(TACTICS, range(len(TACTICS)), strict=True)]:
            print(json.dumps({"rules": rules, "tactic": name, "easy": points(Fixed(tactic), "easy", rules, 400)}))
    else:
        for seed in arguments.seeds:
            run = {"learner": learner, "rules": rules, "seed": seed, "steps": steps}
            print(json.dumps(run | learnt(learner, rules, seed, steps)), flush=True)


if __name__ == "__main__":
    main()
