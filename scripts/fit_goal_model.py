#!/usr/bin/env python3
"""Fit the luck's goal model to `medium`'s games against itself: python scripts/fit_goal_model.py FILE

It learns the goals that the attack will gain before the half ends, by TD(lambda), in about a minute.
"""

import sys
from collections import OrderedDict
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import save_file

from soccero_agents.analysis.sketch import FEATURES, sketch
from soccero_agents.managers.scripted import medium
from soccero_gym import Games
from soccero_gym.compiling import Array
from soccero_gym.toolkit import DECLARE

GAMES = {"basic": 4000, "extended": 4000, "five_a_side": 4000}
UNITS = 64
EPOCHS = 14
BATCH = 1024
TRACE = 0.6  # lambda


class Turns(NamedTuple):
    """The starts of turns, half by half and in order."""

    features: Array
    signs: Array  # 1 where home is the attack, and -1 where away is
    goals: Array  # what home gains before the next turn
    goes_on: Array  # whether the half has another turn


def play(rules: str, count: int) -> Turns:
    games = Games.new(rules, count, seed=0)
    guide = medium(games.rules)
    seen = []
    while len(rows := np.flatnonzero(~games.over)):
        starting = rows[games.states["phase"][rows] == DECLARE]
        lead = games.score[starting] @ [1, -1]
        seen.append((starting, games.states["half"][starting], lead, *sketch(games[starting])))
        games.step(guide.decide(games[rows].states), rows)
    columns = [np.concatenate(column) for column in zip(*seen, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    matches, halves, leads, features, attacks = (column[order] for column in columns)
    same_match = matches == np.roll(matches, -1)
    next_leads = np.where(same_match, np.roll(leads, -1), games.score[matches] @ [1, -1])
    return Turns(features, 1 - 2 * attacks, next_leads - leads, same_match & (halves == np.roll(halves, -1)))


def targets(turns: Turns, values: Array) -> Array:
    """The lambda-returns, to the attack."""
    homes = values * turns.signs
    returns = homes
    for _ in range(12):  # each pass looks one turn further
        returns = turns.goals + turns.goes_on * np.roll(TRACE * returns + (1 - TRACE) * homes, -1)
    return returns * turns.signs


def fit(turns: Turns) -> torch.nn.Module:
    layers = OrderedDict(
        first=torch.nn.Linear(FEATURES, UNITS),
        first_relu=torch.nn.ReLU(),
        second=torch.nn.Linear(UNITS, UNITS // 2),
        second_relu=torch.nn.ReLU(),
        goals=torch.nn.Linear(UNITS // 2, 1),
    )
    network = torch.nn.Sequential(layers)
    features = torch.from_numpy(turns.features)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    steps = EPOCHS * -(-len(features) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        with torch.no_grad():
            values = torch.cat([network(part)[:, 0] for part in features.split(BATCH)]).numpy()
        wanted = torch.from_numpy(targets(turns, values)).float()
        print(f"epoch {epoch}: squared error {np.mean((wanted.numpy() - values) ** 2):.4f}")
        for rows in torch.randperm(len(features)).split(BATCH):
            loss = torch.nn.functional.mse_loss(network(features[rows])[:, 0], wanted[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return network


if __name__ == "__main__":
    torch.manual_seed(0)
    played = [play(rules, count) for rules, count in GAMES.items()]
    save_file(fit(Turns(*map(np.concatenate, zip(*played, strict=True)))).state_dict(), sys.argv[1])
