"""Matches recorded from another engine that was written from the same rules."""

import gzip
import json

import pytest

from soccero_gym import Game, Rules
from tests.places import FIXTURES

with gzip.open(FIXTURES / "playthroughs.jsonl.gz", "rt") as lines:
    MATCHES = [json.loads(line) for line in lines]


@pytest.mark.parametrize("number", range(len(MATCHES)))
def test_the_engine_agrees_on_every_move(number):
    match = MATCHES[number]
    settings = dict(match["rules"])
    game, expected = Game(getattr(Rules, settings.pop("base"))(**settings), dice=match["dice"]), match["start"]
    for method, arguments, changes in [("position", [], {}), *match["moves"]]:
        getattr(game, method)(*arguments)
        expected = {**expected, **changes}
        found = {**game.position(), "legal": game.legal_actions(), "winner": game.winner}
        assert {key: found[key] for key in expected} == expected
