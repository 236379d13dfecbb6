"""TorchRL's own PPO on the tactics, with no masks and a plain MLP.

python examples/torchrl_ppo.py
soccero evaluate runs/torchrl
"""

import argparse
from pathlib import Path

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torch import Tensor, nn
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from soccero_agents.policies import save_manager
from soccero_gym.tactics import ENTRIES, TACTICS

MATCHES, HORIZON, MINIBATCH, EPOCHS = 256, 16, 512, 2
LEARNING_RATE, GAMMA, LAMBDA, ENTROPY = 2e-3, 0.9, 0.6, 0.01


class Network(nn.Module):
    """The two MLPs, in the form that `save_manager` takes."""

    observation = "tactics"

    def __init__(self) -> None:
        super().__init__()
        self.actor = MLP(len(ENTRIES), len(TACTICS), num_cells=[64, 64])
        self.critic = MLP(len(ENTRIES), 1, num_cells=[64, 64])

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        return self.actor(observations), self.critic(observations)[:, 0]


def train(rules: str, steps: int, seed: int) -> Network:
    torch.manual_seed(seed)
    batch = gymnasium.make_vec("soccero_gym:Soccero/BasicTactics-v0", MATCHES, rules=rules, autoreset_mode="SameStep")
    env = GymWrapper(batch, categorical_action_encoding=True)
    env.set_seed(seed * 1_000_000)
    network = Network()
    logits = TensorDictModule(network.actor, in_keys=["observation"], out_keys=["logits"])
    actor = ProbabilisticActor(
        logits, in_keys=["logits"], distribution_class=torch.distributions.Categorical, return_log_prob=True
    )
    critic = ValueOperator(network.critic, in_keys=["observation"])
    advantages = GAE(gamma=GAMMA, lmbda=LAMBDA, value_network=critic)
    losses = ClipPPOLoss(actor, critic, entropy_coeff=ENTROPY, normalize_advantage=True, functional=False)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)

    frames = MATCHES * HORIZON
    collector = Collector(env, actor, frames_per_batch=frames, total_frames=-(-steps // frames) * frames)
    for number, rollout in enumerate(collector, 1):
        with torch.no_grad():
            samples = advantages(rollout).reshape(-1)
        for _ in range(EPOCHS):
            for rows in torch.randperm(frames).split(MINIBATCH):
                loss = losses(samples[rows])
                optimizer.zero_grad()
                (loss["loss_objective"] + loss["loss_critic"] + loss["loss_entropy"]).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 0.5)
                optimizer.step()
        if number % 25 == 0:
            print(f"{number * frames:,} steps: {100 * samples['next', 'reward'].mean():+.2f} goals in 100 steps")
    collector.shutdown()
    return network


def main(given: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="TorchRL's own PPO on the tactics.")
    parser.add_argument("--rules", default="basic")
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/torchrl"))
    arguments = parser.parse_args(given)
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; give another --out")
    torch.set_num_threads(1)
    save_manager(train(arguments.rules, arguments.steps, arguments.seed), arguments.out, arguments.rules)


if __name__ == "__main__":
    main()
