"""Masked self-play PPO with RLlib. Remote runners play the PettingZoo environment, with one policy on both sides.

    python examples/rllib_selfplay.py --runners 2
    soccero tournament examples.rllib_selfplay:Trained random easy --rules five_a_side --games 200

Ray is imported only to train, so the result plays where RLlib is not installed.
"""

import argparse
import os
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from soccero_gym import Rules
from soccero_gym.errors import require_extra
from soccero_gym.observations.squares import CONTEXT, FEATURES

WEIGHTS = Path("runs/rllib_selfplay.safetensors")
POLICY = "both_sides"


class Network(nn.Module):
    """Scores each legal action from its row of the "squares" observation. A small relative of `SquareNet`."""

    def __init__(self, width: int = 64, units: int = 32) -> None:
        super().__init__()
        self.action = nn.Linear(len(FEATURES), units)
        self.position = nn.Sequential(nn.Linear(len(CONTEXT), width), nn.ReLU(), nn.Linear(width, units))
        self.score, self.direct = nn.Linear(units, 1), nn.Linear(len(FEATURES), 1)
        self.critic = nn.Sequential(nn.Linear(len(CONTEXT), width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:
        """Logits. Those of illegal actions are finite, since RLlib also evaluates full time, when none is legal."""
        matches, actions = masks.nonzero(as_tuple=True)
        features = observations[matches, actions] / 25
        units = self.action(features) + self.position(context_of(observations)).index_select(0, matches)
        scores = self.score(units.relu()) + self.direct(features)
        return scores.new_full(masks.shape, -1e9).index_put((matches, actions), scores[:, 0])

    def value(self, observations: Tensor) -> Tensor:
        return self.critic(context_of(observations))[:, 0]


def context_of(observations: Tensor) -> Tensor:
    return observations.flatten(1)[:, -len(CONTEXT) :] / 100


def start_ray(address: str | None, runners: int) -> None:
    """Join a cluster, or else start Ray on loopback, with no usage reports and no look-up of cloud metadata."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address is None:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this makes 127.0.0.1 the node's address
    import ray  # reads those variables

    if address is not None:
        ray.init(address)
        return
    # Even with the dashboard and the reports off, this server asks the clouds' metadata hosts where it is running.
    with mock.patch("ray._private.node.Node.start_api_server"):
        ray.init("local", num_cpus=runners + 1, num_gpus=0, resources={"TPU": 0}, include_dashboard=False)


def configure(rules: Rules, runners: int, batch: int, seed: int) -> Any:
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.columns import Columns
    from ray.rllib.core.rl_module.apis import ValueFunctionAPI
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec
    from ray.rllib.core.rl_module.torch import TorchRLModule
    from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
    from ray.tune import register_env

    from soccero_gym.pettingzoo import soccero_v0

    class MaskedModule(TorchRLModule, ValueFunctionAPI):
        def setup(self) -> None:
            self.network = Network()

        def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Tensor]:
            seen = batch[Columns.OBS]
            return {Columns.ACTION_DIST_INPUTS: self.network(seen["observation"], seen["action_mask"])}

        def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Tensor:
            return self.network.value(batch[Columns.OBS]["observation"])

    arguments = {"observation": "squares", "reward": "shaped", "illegal_action": "raise", "skip_forced": True}
    register_env("soccero", lambda _: PettingZooEnv(soccero_v0.env(rules=rules, **arguments)))
    return (
        PPOConfig()
        .environment("soccero", disable_env_checking=True)  # RLlib's check plays an action that ignores the mask
        .env_runners(num_env_runners=runners, num_envs_per_env_runner=8, batch_mode="complete_episodes")
        .multi_agent(policies={POLICY}, policy_mapping_fn=lambda *_, **__: POLICY)
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
        .training(train_batch_size_per_learner=batch, minibatch_size=min(batch, 256), num_epochs=2)
        .training(lr=4e-3, gamma=0.98, lambda_=0.9, entropy_coeff=0.01, use_kl_loss=False, grad_clip=0.5)
        .debugging(seed=seed * 1000)  # each runner adds its number, and two runs must not share dice
    )


def train(rules: Rules, runners: int, iterations: int, batch: int, seed: int) -> dict[str, Tensor]:
    algorithm = configure(rules, runners, batch, seed).build_algo()
    try:
        for iteration in range(1, iterations + 1):
            result = algorithm.train()
            steps, healthy = result["num_env_steps_sampled_lifetime"], result["fault_tolerance"]["num_healthy_workers"]
            entropy = result["learners"][POLICY]["entropy"]
            print(f"iteration {iteration}: {steps:,.0f} steps, {healthy} remote runners, entropy {entropy:.2f}")
        return dict(algorithm.get_module(POLICY).network.state_dict())
    finally:
        algorithm.stop()


class Trained:
    """The saved network as a manager, for an environment's `opponent`, `soccero match` or `soccero tournament`."""

    observation = "squares"

    def __init__(self, rules: Rules, weights: Path = WEIGHTS) -> None:
        self.network = Network()
        self.network.load_state_dict(load_file(weights))

    @torch.no_grad()
    def act(self, observations: Any, masks: Any, rng: np.random.Generator) -> Any:
        logits = self.network(torch.from_numpy(observations), torch.from_numpy(masks)).numpy()
        return np.argmax(logits + rng.gumbel(size=logits.shape), axis=1)  # a sample from the softmax


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules", default="five_a_side")
    parser.add_argument("--runners", type=int, default=2, help="remote environment runners")
    parser.add_argument("--iterations", type=int, default=10)
    parser.add_argument("--batch", type=int, default=4000, help="steps an iteration")
    parser.add_argument("--address", help="of a running Ray cluster; without it, Ray is started on this machine")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args(words)
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; move it, or give another --out")
    require_extra("rllib", "ray", "tree", "pettingzoo")
    rules = Rules.load(arguments.rules)
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    start_ray(arguments.address, arguments.runners)  # it stops when this process does
    save_file(train(rules, arguments.runners, arguments.iterations, arguments.batch, arguments.seed), arguments.out)
    print(f"Saved {arguments.out}")


if __name__ == "__main__":
    main()
