"""Train three seeds of a track's baseline on one core, and write its entry in scoreboard/."""

import argparse
import time
from pathlib import Path
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from soccero_agents.benchmark import make_entry
from soccero_agents.policies import SquarePolicy, save_manager
from soccero_agents.training import train
from soccero_gym.sb3 import make_vec_env
from soccero_gym.tactics import PPO_ARGUMENTS
from soccero_gym.variants import sample

SEEDS = (0, 1_000_000, 2_000_000)  # far apart, so that no two share a match's dice


def tactics(rules: Any, seed: int, steps: int, out: Path) -> None:
    env = make_vec_env("Soccero/BasicTactics-v0", 256, rules=rules)
    save_manager(PPO("MlpPolicy", env, seed=seed, device="cpu", **PPO_ARGUMENTS).learn(steps), out)


def squares(rules: str, seed: int, steps: int, out: Path) -> None:
    env = make_vec_env("Soccero/Basic-v0", 512, rules=rules, reward="shaped", observation="squares", opponent="medium")
    model = MaskablePPO(SquarePolicy, env, seed=seed, device="cpu", **SquarePolicy.ppo_arguments)
    save_manager(model.learn(steps), out)


def raw(rules: str, seed: int, steps: int, out: Path) -> None:
    train({"rules": rules, "policy": "mlp"}, out, steps=steps, seed=seed, workers=1)


def held_out(rules: None, seed: int, steps: int, out: Path) -> None:
    tactics(sample(64, seed), seed, steps, out)


def planner(rules: str, seed: int, steps: int, out: Path) -> None:
    train(rules, out, steps=steps, seed=seed, workers=1)


BASELINES = {  # by track: its name, what trains it, and its steps, in whole rollouts
    "tactics": ("PPO", tactics, 999_424),
    "squares": ("MaskablePPO, SquarePolicy", squares, 2_002_944),
    "raw": ("An MLP in the league", raw, 2_007_040),
    "held-out": ("PPO on the tactics", held_out, 999_424),
    "open": ("The planner", planner, 311_296),
}


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track", choices=BASELINES)
    parser.add_argument("rules", nargs="?", choices=("basic", "extended"), help="none on the held-out track")
    parser.add_argument("--steps", type=int, help="(default: the baseline's own)")
    parser.add_argument("--games", type=int, help="as for evaluate")
    arguments = parser.parse_args(words)
    track, rules, games = arguments.track, arguments.rules, arguments.games
    if (rules is None) != (track == "held-out"):
        parser.error("the held-out track takes no rules, and the others basic or extended")
    name, learn, steps = BASELINES[track]
    steps, label = arguments.steps or steps, f"{track}-{rules}" if rules else track
    folder, seconds = Path("runs/baselines") / label, []
    torch.set_num_threads(1)
    for number, seed in enumerate(SEEDS):
        start = time.process_time()
        learn(rules, seed, steps, folder / f"seed-{number}")
        seconds.append(time.process_time() - start)
    command = " ".join(["python scripts/baselines.py", track, *[rules] * bool(rules)])
    command += f" --steps {steps}" * bool(arguments.steps) + f" --games {games}" * bool(games)
    spent: dict[str, Any] = {"steps": steps, "core_minutes": round(max(seconds) / 60, 1), "command": command}
    entry = f"scoreboard/{label}.json"
    print(make_entry(folder, entry, track=track, name=name, rules=rules, games=games, workers=1, **spent))


if __name__ == "__main__":
    main()
