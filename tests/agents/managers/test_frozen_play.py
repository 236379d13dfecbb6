"""Frozen names and stored managers choose the actions that they were released with. Never regenerate the hashes."""

import functools
import hashlib
import json

import numpy as np
import pytest

from soccero_gym import Games, Rules, load_manager
from tests.places import FIXTURES

HASHES = json.loads((FIXTURES / "frozen-actions.json").read_text())  # by manager and rule set
POSITIONS, SEARCHED = 600, 60


@functools.cache
def positions(rules):
    """From whole matches of `medium`, with a random move now and then. Every phase has its share."""
    games, rng = Games.new(Rules.load(rules), 4, seed=1), np.random.default_rng(1)
    medium, found = load_manager("medium-v0", rules), []
    while len(rows := np.flatnonzero(~games.over)):
        found += games[rows]
        masks = games[rows].action_masks()
        strays = np.argmax(masks * (1 + rng.random(masks.shape)), axis=1)
        games.step(np.where(rng.random(len(rows)) < 0.1, strays, medium.decide(games[rows].states)), rows)
    shuffled = Games(found)[rng.permutation(len(found))]
    phases = shuffled.states["phase"]
    turns = [np.count_nonzero(phases[:row] == phase) for row, phase in enumerate(phases)]
    return shuffled[np.argsort(turns, kind="stable")[:POSITIONS]]


def hash_of_play(name, rules):
    games = positions(rules)[: SEARCHED if name.endswith("+search") else POSITIONS]
    manager = load_manager(str(FIXTURES / name) if "/" in name else name, rules)
    actions = manager.act(games, games.action_masks(), np.random.default_rng(0))
    return hashlib.sha256(np.asarray(actions, "<i8").tobytes()).hexdigest()[:12]


@pytest.mark.parametrize(("name", "rules"), [(name, rules) for name in HASHES for rules in HASHES[name]])
def test_it_plays_as_it_was_released(name, rules):
    assert hash_of_play(name, rules) == HASHES[name][rules]
