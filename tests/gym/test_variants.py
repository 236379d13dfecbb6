import hashlib
import json

import pytest

from soccero_gym import Board, Games, InputError
from soccero_gym.variants import held_out, is_variant_board, sample


def checksum(rule_sets):
    return hashlib.sha256(json.dumps([rules.to_data() for rules in rule_sets]).encode()).hexdigest()[:12]


def test_the_variants_are_frozen():
    assert (checksum(held_out()), checksum(sample(64, seed=0))) == ("3fe0206c3cea", "151184cc1712")


def test_no_sample_holds_a_held_out_variant_or_a_repeat():
    drawn = sample(1000, seed=1)
    assert len(set(drawn)) == 1000 and len(set(held_out())) == 16
    assert not set(drawn) & set(held_out())
    assert sample(5, seed=1) == drawn[:5] != sample(5, seed=2)
    assert all(is_variant_board(rules.board) for rules in (*drawn[:100], *held_out()))
    assert not is_variant_board(Board())


def test_every_held_out_variant_has_goals():
    for rules in held_out():
        games = Games.new(rules, 8, seed=0)
        games.play_out("medium-v0", "medium-v0")
        assert games.score.sum(axis=1).mean() >= 0.75, rules


@pytest.mark.parametrize("arguments", [(0, 0), (10_001, 0), (1, -1), (1.5, 0)])
def test_bad_input(arguments):
    with pytest.raises(InputError, match="whole number"):
        sample(*arguments)
