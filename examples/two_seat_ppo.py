"""Masked self-play PPO in plain torch, on the two-seat batch. One network plays both sides.

python examples/two_seat_ppo.py
soccero match examples.two_seat_ppo:Trained easy --rules five_a_side --games 1000
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from soccero_agents.policies import SquareNet
from soccero_gym import Rules
from soccero_gym.envs import TwoSeats
from soccero_gym.observations import observation_space

WEIGHTS = Path("runs/two_seat_ppo.safetensors")
MATCHES, HORIZON, MINIBATCH = 256, 16, 512
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 4e-3, 0.96, 0.9, 0.2, 0.03  # GAMMA is for a turn, not a decision


def make_network(rules: Rules) -> nn.Module:
    return SquareNet(observation_space(rules.board, SquareNet.observation), Discrete(rules.board.actions))


def evaluate(network: nn.Module, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """The log-probability of every action, and the value for the side to move."""
    logits, values = network(observations, masks)
    return logits.masked_fill(~masks, -1e9).log_softmax(1), values


def sample(log_probs: Tensor, rng: np.random.Generator) -> Any:
    totals = log_probs.softmax(1).cumsum(1).numpy()
    return np.argmax(totals > rng.random((len(totals), 1)) * totals[:, -1:], axis=1)


@torch.no_grad()
def collect(env: TwoSeats, network: nn.Module, rng: np.random.Generator) -> tuple[list[Tensor], list[int]]:
    """A rollout, as the columns that `update` names, and the goals of each match that ended in it."""
    rows, outcomes, goals = [], [], []
    for _ in range(HORIZON):
        observations, masks = torch.from_numpy(env.observations()), torch.from_numpy(env.action_masks())
        log_probs, values = evaluate(network, observations, masks)
        actions = torch.from_numpy(sample(log_probs, rng))
        step = env.step(actions.numpy())
        # The next value belongs to whoever moves next. If that is the other side, its gain is this side's loss.
        carry = np.where(env.to_move == step.movers, 1, -1) * GAMMA**step.turns * ~step.terminated
        rows.append((observations, masks, actions, log_probs.gather(1, actions[:, None])[:, 0]))
        outcomes.append((values, torch.from_numpy(step.rewards), torch.from_numpy(carry).float()))
        goals += step.scores[step.terminated].sum(axis=1).tolist()
    _, following = network(torch.from_numpy(env.observations()), torch.from_numpy(env.action_masks()))
    advantage, targets = torch.zeros(MATCHES), []
    for values, rewards, discounts in reversed(outcomes):
        advantage = rewards + discounts * (following + LAMBDA * advantage) - values
        targets.append((advantage, advantage + values))
        following = values
    columns = [*zip(*rows, strict=True), *zip(*reversed(targets), strict=True)]
    return [torch.cat(column) for column in columns], goals


def update(network: nn.Module, optimiser: torch.optim.Optimizer, rollout: list[Tensor]) -> None:
    """One pass over the rollout: new matches cost less than a second pass."""
    for chosen in torch.randperm(len(rollout[0])).split(MINIBATCH):
        observations, masks, actions, old, advantages, returns = (column.index_select(0, chosen) for column in rollout)
        log_probs, values = evaluate(network, observations, masks)
        ratio = (log_probs.gather(1, actions[:, None])[:, 0] - old).exp()
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
        entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()
        loss = (values - returns).square().mean() - gain - ENTROPY * entropy
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()


def train(rules: Rules, steps: int, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    env = TwoSeats(
        rules, MATCHES, seed=seed * MATCHES, observation=SquareNet.observation, reward="shaped", skip_forced=True
    )
    network = make_network(rules)
    rng = np.random.default_rng(seed)
    goals = []
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, betas=(0.9, 0.99), fused=True)
    rounds = -(-steps // (MATCHES * HORIZON))
    for done in range(1, rounds + 1):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - (done - 1) / rounds)
        rollout, finished = collect(env, network, rng)
        update(network, optimiser, rollout)
        goals += finished
        if goals and (done % 50 == 0 or done == rounds):
            progress = f"{done * MATCHES * HORIZON:,} steps, {time.process_time():.0f} CPU seconds"
            print(f"{progress}: {np.mean(goals):.2f} goals a match", flush=True)
            goals = []
    return network


class Trained:
    """The saved network as a manager, for an environment's `opponent`, `soccero match` or `soccero tournament`."""

    observation = SquareNet.observation

    def __init__(self, rules: Rules, weights: Path = WEIGHTS) -> None:
        self.network = make_network(rules)
        self.network.load_state_dict(load_file(weights))

    @torch.no_grad()
    def act(self, observations: Any, masks: Any, rng: np.random.Generator) -> Any:
        return sample(evaluate(self.network, torch.from_numpy(observations), torch.from_numpy(masks))[0], rng)


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules", default="five_a_side")
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args(words)
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; move it, or give another --out")
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    save_file(train(Rules.load(arguments.rules), arguments.steps, arguments.seed).state_dict(), arguments.out)
    print(f"Saved {arguments.out}")


if __name__ == "__main__":
    main()
