"""Behaviour cloning from a Minari data set, in plain torch.

    soccero dataset hard easy --games 400 --id soccero/hard-v0
    python examples/clone_hard.py soccero/hard-v0
    soccero match examples.clone_hard:Clone easy --rules basic --games 1000

The network scores each legal action by where its square lies from the ball, the runner and the
other players. What it learns in one part of the pitch then holds in every other.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import minari
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from soccero_gym import Rules
from soccero_gym.observations import vector_names

WEIGHTS = Path("runs/clone_hard.safetensors")
MINIBATCH, LEARNING_RATE, WIDTH = 256, 5e-3, 64


class Network(nn.Module):
    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.board, self.names = rules.board, vector_names(rules.board.players)
        self.general = self.names.index("own_0_x")  # the entries before the players'
        self.context = nn.Sequential(nn.Linear(self.general, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        # One table holds a vector for each action, and for each offset from the ball and from the runner.
        self.offsets = (2 * self.board.width - 1) * (2 * self.board.height - 1)
        self.places = nn.EmbeddingBag(self.board.actions + 2 * self.offsets, WIDTH, mode="sum")
        nn.init.normal_(self.places.weight, std=0.05)
        self.geometry = nn.Linear(16, WIDTH)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def column(self, observations: Tensor, names: list[str]) -> Tensor:
        return observations[:, [self.names.index(name) for name in names]]

    def squares(self, observations: Tensor, things: list[str]) -> tuple[Tensor, Tensor]:
        """The x and y of each thing, by observation and thing. The observation has them from -1 to 1."""
        x = (self.column(observations, [f"{thing}_x" for thing in things]) + 1) * (self.board.width - 1) / 2
        y = (self.column(observations, [f"{thing}_y" for thing in things]) + 1) * (self.board.height - 1) / 2
        return x.round(), y.round()

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:
        """A logit for every action. Only the legal ones are computed."""
        width, height = self.board.width, self.board.height
        rows, actions = masks.nonzero(as_tuple=True)
        is_square = (actions < self.board.squares)[:, None]
        x, y = (actions % width)[:, None], (actions // width).clamp(max=height - 1)[:, None]
        anchor_x, anchor_y = self.squares(observations, ["ball", "active"])
        dx, dy = x - anchor_x[rows], y - anchor_y[rows]
        offsets = ((dy + height - 1) * (2 * width - 1) + dx + width - 1).long() + torch.tensor([0, self.offsets])
        places = torch.cat([actions[:, None], (self.board.actions + offsets).where(is_square, actions[:, None])], 1)
        features = [x / width, y / height, (2 * x / width - 1).abs(), dy / 6, torch.max(dx.abs(), dy.abs()) / 6]
        features.append(((dx * dy == 0) | (dx.abs() == dy.abs()))[:, :1])
        for side in ("own", "opponent"):
            team_x, team_y = self.squares(observations, [f"{side}_{shirt}" for shirt in range(self.board.players)])
            across, along = (x - team_x[rows]).abs(), (y - team_y[rows]).abs()
            distance, in_line = torch.max(across, along), (across * along == 0) | (across == along)
            nearest, nearest_in_line = distance.amin(1, True), distance.where(in_line, 7).amin(1, True)
            features += [nearest == 0, nearest.clamp(max=7) / 4, nearest_in_line.clamp(max=7) / 4]
            features.append((team_y[rows] >= y).sum(1, True).clamp(max=4) / 4)
        hidden = self.context(observations[:, : self.general]).index_select(0, rows) + self.places(places)
        hidden = hidden + self.geometry(torch.cat(features, 1) * is_square)
        return torch.full(masks.shape, -1e9).index_put((rows, actions), self.score(hidden)[:, 0])


def read_decisions(dataset: minari.MinariDataset) -> list[Tensor]:
    """Observations, masks and actions, wherever there was a choice."""
    parts = []
    for episode in dataset.iterate_episodes():
        masks = episode.infos["action_mask"][:-1].astype(bool)
        had_choice = masks.sum(axis=1) > 1
        parts.append((episode.observations[:-1][had_choice], masks[had_choice], episode.actions[had_choice]))
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)]


def train(dataset: minari.MinariDataset, epochs: int, seed: int) -> Network:
    torch.manual_seed(seed)
    observations, masks, actions = read_decisions(dataset)
    network = Network(Rules.from_data(dataset.storage.metadata["soccero"]["rules"]))
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    steps = epochs * -(-len(actions) // MINIBATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps + 1)
    for epoch in range(1, epochs + 1):
        agreed = 0
        for chosen in torch.randperm(len(actions)).split(MINIBATCH):
            logits = network(observations[chosen], masks[chosen])
            optimiser.zero_grad()
            nn.functional.cross_entropy(logits, actions[chosen]).backward()
            optimiser.step()
            schedule.step()
            agreed += int((logits.argmax(1) == actions[chosen]).sum())
        share = f"{agreed / len(actions):.1%} of {len(actions):,} decisions matched"
        print(f"epoch {epoch}, {time.process_time():.0f} CPU seconds: {share}", flush=True)
    return network


class Clone:
    """The saved network as a manager. It plays its likeliest action."""

    def __init__(self, rules: Rules, weights: Path = WEIGHTS) -> None:
        self.network = Network(rules)
        self.network.load_state_dict(load_file(weights))

    @torch.no_grad()
    def act(self, observations: Any, masks: Any, rng: np.random.Generator) -> Any:
        return self.network(torch.from_numpy(observations), torch.from_numpy(masks)).argmax(1).numpy()


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", help="the id of a data set with vector observations")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args(words)
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; move it, or give another --out")
    if arguments.dataset not in minari.list_local_datasets():
        parser.error(f"there is no data set {arguments.dataset}; record it with soccero dataset")
    dataset = minari.load_dataset(arguments.dataset)
    if len(dataset.observation_space.shape or ()) != 1:
        parser.error(f"{arguments.dataset} does not hold vector observations")
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    save_file(train(dataset, arguments.epochs, arguments.seed).state_dict(), arguments.out)
    print(f"Saved {arguments.out}")


if __name__ == "__main__":
    main()
