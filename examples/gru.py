"""A network that remembers: a GRU learns the tactics in its own PPO loop, and is saved and scored.

    python examples/gru.py --out runs/gru
    soccero evaluate runs/gru

A network remembers if it has `initial_state(n)` and `forward(observations, masks, state)`. Wherever it plays, each
seat of each match then has a row of state, which starts anew with the match. The loop below must do the same.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import gymnasium
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from soccero_agents.arena import match
from soccero_agents.policies import save_manager

MATCHES, HORIZON, MINIBATCH, UNITS = 256, 16, 64, 64  # a minibatch is some matches, over the whole horizon
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY, EPOCHS = 3e-3, 0.9, 0.6, 0.2, 0.01, 2


class Gru(nn.Module):
    observation = "tactics"

    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, UNITS), nn.Tanh())
        self.cell = nn.GRUCell(UNITS, UNITS)
        self.actor = nn.Linear(2 * UNITS, actions)
        self.critic = nn.Linear(2 * UNITS, 1)

    def initial_state(self, n: int) -> Tensor:
        return torch.zeros(n, UNITS)

    def forward(self, observations: Tensor, masks: Tensor | None, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Every tactic is always legal, so it needs no masks."""
        seen = self.body(observations)
        state = self.cell(seen, state)
        both = torch.cat([seen, state], dim=1)
        return self.actor(both), self.critic(both)[:, 0], state


@torch.no_grad()
def collect(envs: Any, network: Gru, seen: Tensor, state: Tensor) -> tuple[list[Tensor], Tensor, Tensor]:
    """A rollout by step and match, as the columns that `update` names, and the observations and state after it."""
    rows, outcomes = [], []
    for _ in range(HORIZON):
        logits, values, state = network(seen, None, state)
        policy = Categorical(logits=logits)
        actions = policy.sample()
        following, rewards, terminated, truncated, _ = envs.step(actions.numpy())
        goes_on = torch.tensor(~(terminated | truncated)).float()
        rows.append((seen, goes_on, actions, policy.log_prob(actions)))
        outcomes.append((values, torch.tensor(rewards).float(), GAMMA * goes_on))
        seen, state = torch.tensor(following), state * goes_on[:, None]  # a new match remembers nothing
    advantage, following, targets = torch.zeros(MATCHES), network(seen, None, state)[1], []
    for values, rewards, discounts in reversed(outcomes):
        advantage = rewards + discounts * (following + LAMBDA * advantage) - values
        targets.append((advantage, advantage + values))
        following = values
    return [torch.stack(each) for each in (*zip(*rows, strict=True), *zip(*targets[::-1], strict=True))], seen, state


def update(network: Gru, optimiser: torch.optim.Optimizer, rollout: list[Tensor], first_state: Tensor) -> None:
    """Each match is replayed from the state that it began the rollout with, so that gradients reach its memory."""
    for chosen in torch.randperm(MATCHES).split(MINIBATCH):
        seen, goes_on, actions, old, advantages, returns = (column[:, chosen] for column in rollout)
        state, outputs = first_state[chosen], []
        for step in range(HORIZON):
            *answer, state = network(seen[step], None, state)
            outputs.append(answer)
            state = state * goes_on[step, :, None]
        logits, values = map(torch.stack, zip(*outputs, strict=True))
        policy = Categorical(logits=logits)
        ratio = (policy.log_prob(actions) - old).exp()
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
        loss = (values - returns).square().mean() - gain - ENTROPY * policy.entropy().mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()


def train(rules: str, steps: int, seed: int) -> Gru:
    torch.manual_seed(seed)
    mode = gymnasium.vector.AutoresetMode.SAME_STEP
    envs: Any = gymnasium.make_vec("soccero_gym:Soccero/BasicTactics-v0", MATCHES, rules=rules, autoreset_mode=mode)
    network = Gru(envs.single_observation_space.shape[0], envs.single_action_space.n)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    seen, state = torch.tensor(envs.reset(seed=seed * 1_000_000)[0]), network.initial_state(MATCHES)
    rounds = -(-steps // (MATCHES * HORIZON))
    for done in range(rounds):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        first_state = state
        rollout, seen, state = collect(envs, network, seen, state)
        for _ in range(EPOCHS):
            update(network, optimiser, rollout, first_state)
    envs.close()
    return network


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules", default="basic")
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--games", type=int, default=400, help="against medium, at the end")
    parser.add_argument("--out", type=Path, default=Path("runs/gru"))
    arguments = parser.parse_args(words)
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; move it, or give another --out")
    torch.set_num_threads(1)
    save_manager(train(arguments.rules, arguments.steps, arguments.seed), arguments.out, arguments.rules)
    print(f"Saved {arguments.out} after {time.process_time():.0f} CPU seconds")
    print(match(arguments.out, "medium-v0", arguments.rules, arguments.games, workers=1))


if __name__ == "__main__":
    main()
