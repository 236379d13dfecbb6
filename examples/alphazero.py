"""Gumbel AlphaZero: a network plays itself through a tree search, and learns to predict what the search finds.

    python examples/alphazero.py --out runs/alphazero
    soccero match runs/alphazero medium

It starts from a rough guess at what a position is worth, and its one reward is the result of the match.
docs/lookahead.md has its results.
"""

import argparse
import functools
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from soccero_agents.policies import SquareNet, save_manager
from soccero_agents.search import SearchManager
from soccero_gym import Games, Rules
from soccero_gym.observations.squares import CONTEXT, squares_space

MATCHES, HORIZON = 256, 16  # each round of self-play is this many matches by this many decisions
SIMULATIONS, WIDTH = 8, 4
TEMPERATURE = 1.15  # flattens the logits that guide self-play, so that no action is given up for good
LAMBDA = 0.8  # a value target's share from the next decision's, beside this decision's searched value
EPOCHS, BATCH, LEARNING_RATE, VALUE_WEIGHT = 2, 256, 3e-3, 30.0
CHECKS, CHECK_GAMES = 8, 200

# The first guess, in goals for an entry of 100. Goals are too rare to teach it in the first minutes.
POSSESSION = {"holds_ball": 0.12, "short_carry": 0.1, "carry": 0.15}
GUESS = {"lead": 4.0, "ball_y": 0.25}
for name, worth in POSSESSION.items():
    GUESS |= {f"own_{name}": worth, f"opponent_{name}": -worth}
WEIGHTS = torch.tensor([GUESS.get(name, 0.0) / 100 for name in CONTEXT])


class Network(SquareNet):
    """Its value is an expected result, 0.38 for a lead of one goal. It learns what to add to the first guess."""

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = super().forward(observations, masks)
        goals = observations[:, -self.context_rows :].flatten(1).float() @ WEIGHTS
        return logits, torch.tanh(0.4 * (goals + values))


class Experience(NamedTuple):
    observations: Tensor
    masks: Tensor
    policies: Tensor  # the search's improved ones
    values: Tensor  # targets, for the side to move


def inputs(games: Games) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(games.observations(Network.observation)), torch.from_numpy(games.action_masks())


@torch.inference_mode()
def evaluate(network: Network, games: Games, temperature: float = 1.0) -> tuple[Tensor, Tensor]:
    logits, values = network(*inputs(games))
    return logits / temperature, values


def sample(policies: Any, rng: np.random.Generator) -> Any:
    totals = policies.cumsum(axis=1)
    return np.argmax(totals > rng.random((len(totals), 1)) * totals[:, -1:], axis=1)


def self_play(games: Games, search: SearchManager, rng: np.random.Generator) -> Experience:
    """Play on in every match. Values are kept as home's, since a side often decides several times running."""
    seen, steps = [], []
    for _ in range(HORIZON):
        policies, values = search.analyse(games, rng)
        signs = 1 - 2 * games.to_move
        seen.append((*inputs(games), torch.from_numpy(policies).float()))
        games.step(sample(policies, rng))
        over = games.over
        steps.append((signs, signs * values, over, games.result))
        games[over] = Games.new(games.rules, over.sum(), seed=int(rng.integers(2**62)))
    target = (1 - 2 * games.to_move) * search.analyse(games, rng)[1]
    targets = []
    for signs, searched, over, results in reversed(steps):
        target = (1 - LAMBDA) * searched + LAMBDA * np.where(over, results, target)
        targets.append(torch.from_numpy(signs * target).float())
    observations, masks, improved = (torch.cat(parts) for parts in zip(*seen, strict=True))
    return Experience(observations, masks, improved, torch.cat(targets[::-1]))


def learn(network: Network, optimiser: torch.optim.Optimizer, experience: Experience) -> None:
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(experience.values)).split(BATCH):
            batch = Experience(*(part[rows] for part in experience))
            logits, values = network(batch.observations, batch.masks)
            policy_loss = torch.nn.functional.cross_entropy(logits.masked_fill(~batch.masks, -1e9), batch.policies)
            value_loss = torch.nn.functional.mse_loss(values, batch.values)
            optimiser.zero_grad()
            (policy_loss + VALUE_WEIGHT * value_loss).backward()
            optimiser.step()


def points_against(opponent: str, manager: Any, rules: Rules) -> float:
    """The share of the points, over as many matches at home as away."""
    home, away = (Games.new(rules, CHECK_GAMES // 2, seed=0) for _ in range(2))
    home.play_out(manager, opponent)
    away.play_out(opponent, manager)
    return float(0.5 + (home.result.mean() - away.result.mean()) / 4)


def train(rules: Rules, minutes: float, seed: int, out: Path) -> None:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = Network(squares_space(rules.board), spaces.Discrete(rules.board.actions))
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, betas=(0.9, 0.99), fused=True)
    evaluator = functools.partial(evaluate, network, temperature=TEMPERATURE)
    search = SearchManager(rules, evaluator, SIMULATIONS, width=WIDTH, noise=1.0)
    games = Games.new(rules, MATCHES, seed=int(rng.integers(2**62)))
    for rows in np.array_split(np.arange(MATCHES), 16):  # so that every round has every stage of a match
        staggered = games[rows]
        staggered.play_out("random", "random", turns=int(rng.integers(2 * rules.turns_per_half)))
        games[rows] = staggered
    search.analyse(games, rng)  # compiles, before the clock starts
    spent, decisions = 0.0, 0
    for check in range(1, CHECKS + 1):
        while spent < minutes * check / CHECKS:
            start = time.process_time()
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - 0.9 * spent / minutes)
            learn(network, optimiser, self_play(games, search, rng))
            spent += (time.process_time() - start) / 60
            decisions += MATCHES * HORIZON
        points = points_against("medium", save_manager(network, out, rules), rules)
        print(f"{spent:.1f} minutes, {decisions:,} decisions: {points:.1%} from medium, without search", flush=True)


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules", default="basic")
    parser.add_argument("--minutes", type=float, default=4, help="of training, on one core")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/alphazero"), help="a new folder, for the manager")
    arguments = parser.parse_args(words)
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; move it, or give another --out")
    if not 0 < arguments.minutes < np.inf:
        parser.error("--minutes must be a number above 0")
    torch.set_num_threads(1)
    train(Rules.load(arguments.rules), arguments.minutes, arguments.seed, arguments.out)


if __name__ == "__main__":
    main()
