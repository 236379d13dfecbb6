#!/usr/bin/env python3
"""Fit one of the luck's two goal models: python scripts/fit_goal_model.py even|uneven FILE

Each learns the goals that the attack will gain before the half ends, by TD(lambda), in a minute or two. The even one
watches `medium` against itself. The uneven one starts from the shipped even one, and watches `hard` against `medium`.
"""

import sys
from collections import OrderedDict
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from soccero_agents.luck.rolls import leads, model_path
from soccero_agents.luck.sketch import FEATURES, sketch
from soccero_agents.managers.scripted import hard, medium
from soccero_gym import Games
from soccero_gym.compiling import Array
from soccero_gym.toolkit import DECLARE

UNITS = 64
BATCH = 1024


class Recipe(NamedTuple):
    is_uneven: bool
    games: dict[str, int]
    epochs: int
    learning_rate: float
    trace: float  # lambda


RECIPES = {
    "even": Recipe(False, {"basic": 4000, "extended": 4000, "five_a_side": 4000}, 14, 6e-3, 0.6),
    "uneven": Recipe(True, {"basic": 1400, "extended": 500, "five_a_side": 500}, 36, 4e-3, 0.2),
}


class Turns(NamedTuple):
    """The starts of turns, half by half and in order."""

    features: Array
    signs: Array  # 1 where home is the attack, and -1 where away is
    goals: Array  # what home gains before the next turn
    goes_on: Array  # whether the half has another turn


def play(rules: str, count: int, is_uneven: bool) -> Turns:
    games = Games.new(rules, count, seed=0)
    managers = [(hard if is_uneven else medium)(games.rules), medium(games.rules)]
    first_sides = np.arange(count) % 2
    seen = []
    while not games.over.all():
        starting = np.flatnonzero(games.states["phase"] == DECLARE)
        seen.append((starting, games.states["half"][starting], leads(games)[starting], *sketch(games[starting])))
        movers = games.to_move
        for seat, manager in enumerate(managers):
            rows = np.flatnonzero(movers == (first_sides + seat) % 2)
            games.step(manager.decide(games[rows].states), rows)
    columns = [np.concatenate(column) for column in zip(*seen, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    matches, halves, lead, features, attacks = (column[order] for column in columns)
    same_match = matches == np.roll(matches, -1)
    goals = np.where(same_match, np.roll(lead, -1), leads(games)[matches]) - lead
    if is_uneven:
        home_edges = 1 - 2 * first_sides[matches]
        goals = goals - home_edges * np.mean(goals * home_edges)  # a steady gain is the same for every outcome
        features = np.column_stack([features, home_edges * (1 - 2 * attacks)]).astype(np.float32)
    return Turns(features, 1 - 2 * attacks, goals, same_match & (halves == np.roll(halves, -1)))


def targets(turns: Turns, values: Array, trace: float) -> Array:
    """The lambda-returns, to the attack."""
    homes = values * turns.signs
    returns = homes
    for _ in range(12):  # each pass looks one turn further
        returns = turns.goals + turns.goes_on * np.roll(trace * returns + (1 - trace) * homes, -1)
    return returns * turns.signs


def new_network(is_uneven: bool) -> torch.nn.Module:
    layers: OrderedDict[str, torch.nn.Module] = OrderedDict(
        first=torch.nn.Linear(FEATURES + is_uneven, UNITS),
        first_relu=torch.nn.ReLU(),
        second=torch.nn.Linear(UNITS, UNITS // 2),
        second_relu=torch.nn.ReLU(),
        goals=torch.nn.Linear(UNITS // 2, 1),
    )
    network = torch.nn.Sequential(layers)
    if is_uneven:
        even = load_file(model_path("even"))
        network.load_state_dict(even | {"first.weight": torch.nn.functional.pad(even["first.weight"], (0, 1))})
    return network


def fit(turns: Turns, recipe: Recipe) -> torch.nn.Module:
    network = new_network(recipe.is_uneven)
    features = torch.from_numpy(turns.features)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    steps = recipe.epochs * -(-len(features) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.learning_rate, total_steps=steps, pct_start=0.1)
    for _ in range(recipe.epochs):
        with torch.no_grad():
            values = torch.cat([network(part)[:, 0] for part in features.split(BATCH)]).numpy()
        wanted = torch.from_numpy(targets(turns, values, recipe.trace)).float()
        for rows in torch.randperm(len(features)).split(BATCH):
            loss = torch.nn.functional.mse_loss(network(features[rows])[:, 0], wanted[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return network


def main(name: str, path: str) -> None:
    torch.manual_seed(0)
    recipe = RECIPES[name]
    played = [play(rules, count, recipe.is_uneven) for rules, count in recipe.games.items()]
    save_file(fit(Turns(*map(np.concatenate, zip(*played, strict=True))), recipe).state_dict(), path)


if __name__ == "__main__":
    main(*sys.argv[1:])
