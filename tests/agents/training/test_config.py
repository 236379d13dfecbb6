"""A setting is obeyed or refused."""

import json
from pathlib import Path

import pytest

from soccero_agents.training import Config
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.academy import Scenario
from soccero_gym.files import shipped

SHORT = Rules.basic(turns_per_half=1)


def finished():
    games = Games.new(SHORT, 1, seed=0)
    games.play_out("random", "random")
    return games


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"width": 65}, "equal to 64, not 65"),
        ({"shaping": 1}, "no shaping"),
        ({"policy": "mlp", "sample": 3}, 'sample has no effect on the policy "mlp"'),
        ({"policy": "network", "width": 64}, "width has no effect on a network of your own"),
        ({"guide": "champion"}, "guide has no effect"),
        ({"opponent": "hard", "league": 0.5}, "league has no effect without self-play"),
        ({"opponent": ["hard", "easy"], "pool": 2}, "pool has no effect"),
        ({"start_from": "champion", "fade_steps": 5}, "fade_steps has no effect with start_from"),
        ({"teacher": "hard"}, "only a network of your own"),
        ({"policy": "network", "teacher": "hard", "clip": 0.1}, "clip has no effect with a teacher"),
        ({"policy": "network", "teacher": "hard", "simulations": 8}, "simulations has no effect"),
        ({"policy": "network", "teacher": "search", "fade_steps": 5}, "fade_steps has no effect"),
        ({"entrpy": 1}, "did you mean 'entropy'"),
        ({"variants": ()}, "unknown setting"),
        ({"opponent": []}, "opponent: list from 1"),
        ({"opponent": {"hard": -1}}, "a number from 0 up"),
        ({"opponent": {"hard": float("nan")}}, "a number from 0 up"),
        ({"opponent": {"hard": 0}}, "every weight is zero"),
        ({"rules": ["basic", "extnded"]}, "did you mean 'extended'"),
        ({"starts": finished()}, "starts: .* over"),
        ({"starts": [Game("extended")]}, "starts: .* not the config's"),
        ({"rules": [SHORT, "basic"], "starts": [Game(SHORT)]}, "starts: none is under the rules basic"),
        ({"rules": {SHORT: 2, "basic": 1}, "starts": [Game(SHORT), Game("basic")]}, "weights have no effect"),
        ({"starts": 3}, "starts: should be a list"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        Config.of({"rules": SHORT, **settings})


def test_each_design_has_its_own_defaults():
    planner, scorer, mlp = (Config.of({"rules": "basic", "policy": each}) for each in ("planner", "scorer", "mlp"))
    assert (planner.shaping, scorer.shaping, mlp.shaping) == (0, 1, 2)
    assert (planner.own.width, scorer.own.width, mlp.own.width) == (64, 256, 128)
    assert planner.replace(policy="mlp") == mlp


def test_the_presets_load():
    assert {name: Config.of(name).policy for name in shipped("training")}["basic_mlp"] == "mlp"
    with pytest.raises(InputError, match="did you mean 'basic'"):
        Config.of("baisc")


def test_a_file_and_a_mapping_say_the_same_and_a_run_can_store_it(tmp_path):
    start, corner = Game(SHORT, seed=0), Scenario.load("corner").game()
    start.step(start.legal_actions()[0])
    (tmp_path / "start.json").write_text(json.dumps(start.state()))
    (tmp_path / "short.toml").write_text('base = "basic"\nturns_per_half = 1')
    lines = [
        'rules = ["short.toml", "extended"]',
        "opponent = {Hard = 1, self = 2}",
        'starts = ["start.json", "corner"]',
    ]
    (tmp_path / "many.toml").write_text("\n".join(lines))
    mapping = {"rules": {SHORT: 1, corner.rules: 1}, "opponent": {"hard": 1, "self": 2}, "starts": [start, corner]}
    data = json.loads(json.dumps(Config.of(mapping).to_data()))
    assert data == json.loads(json.dumps(Config.of(tmp_path / "many.toml").to_data()))
    stored = Config.from_data(data, Path())
    assert stored.variants == ((SHORT, 1), (corner.rules, 1))
    assert stored.starts[0].position() == start.position()
    assert json.loads(json.dumps(stored.to_data())) == data
