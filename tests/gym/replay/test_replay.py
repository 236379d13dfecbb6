import json

import numpy as np
import pytest
from PIL import Image, ImageSequence

from soccero_gym import Game, InputError, Rules
from soccero_gym.render import render_image
from soccero_gym.render.moves import play
from soccero_gym.replay import Replay
from tests.gym.render.matches import OFFICIALS, SHOOT, at, position, random_moves
from tests.places import FIXTURES

FIXTURE = FIXTURES / "replay-v1.json"


@pytest.mark.parametrize("rules", [Rules.basic(), Rules.extended(**OFFICIALS), Rules.load("five_a_side")], ids=str)
def test_a_saved_match_comes_back_exactly(rules, tmp_path):
    game = Game(rules, seed=4)
    moves, untouched = random_moves(game, mistakes=0.05), game.state()
    replay = Replay.from_moves(game, np.array(moves), names=("Ünal", "</script>"))
    assert game.state() == untouched
    replay.save(tmp_path / "new" / "match.json")
    loaded = Replay.load(tmp_path / "new" / "match.json")
    for number in moves:
        play(game, number)
    assert loaded == replay
    assert (loaded.rules, loaded.names, loaded.moves) == (rules, ("Ünal", "</script>"), tuple(moves))
    assert (loaded.game().position(), loaded.game().memory()) == (game.position(), game.memory())
    assert len(bytes(loaded)) < 20_000


def test_any_part_of_a_match_can_be_saved(tmp_path):
    start = Game(Rules.extended(), seed=2)
    whole = Replay.from_moves(start, random_moves(start))
    for first, last in ((0, 0), (37, 90), (len(whole), len(whole))):
        Replay.from_moves(whole.game(first), whole.moves[first:last]).save(tmp_path / "part.json")
        assert Replay.load(tmp_path / "part.json").game().position() == whole.game(last).position()


@pytest.mark.parametrize(("name", "score", "moves"), [("replay-v1", (1, 0), 348), ("replay-v1-officials", (0, 3), 684)])
def test_version_1_still_opens(name, score, moves):
    """Never rewrite these files: they stand for the ones that users have."""
    replay = Replay.load(FIXTURE.with_stem(name))
    assert (replay.names, replay.score, len(replay)) == (("Rovers", "United"), score, moves)
    assert "Full time: " in replay.commentary()[-1]


def edit_move(index, part, value):
    return lambda data: data["moves"][index].__setitem__(part, value)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (edit_move(41, 2, "0000"), r"move 42 \(1st half, turn \d+ of \d+\) does not replay: .* other than"),
        (edit_move(0, 1, "1111"), "move 1 .* dice, and 4 were recorded"),
        (edit_move(5, 0, 521), "move 6 .* from -1 to 520"),
        (edit_move(5, 1, "7"), "move 6 should look like"),
        (edit_move(5, 0, True), "move 6 should look like"),
        (lambda data: data["moves"].append([513, "", "0000"]), "the match is over"),
        (lambda data: data.update(moves=[[513, "", "0000"]]), "move 1 .* more dice than were recorded"),
        (lambda data: data.update(moves=[0] * 250_001), "the limit is 250,000"),
        (lambda data: data.update(moves=None), "moves must be a list"),
        (lambda data: data.update(score=[9, 9]), r"score is \[9, 9\]"),
        (lambda data: data.update(version=2), "version 2 is unknown"),
        (lambda data: data.update(format="soccero-game"), "not a soccero-replay"),
        (lambda data: data.update(names=["a", 1]), "two texts"),
        (lambda data: data.update(names=["a", "b" * 1001]), "1,000 characters"),
        (lambda data: data.update(start=[]), "start: "),
        (lambda data: data.pop("rules"), "rules is missing"),
        (lambda data: data["rules"].update(referee="card.csv"), "written out"),
        (lambda data: data["rules"].update(turns_per_half=2), "does not replay"),
        (lambda data: data["start"].update(ball=3), "impossible position"),
    ],
)
def test_damage_is_named(damage, message, tmp_path):
    data = json.loads(FIXTURE.read_text())
    damage(data)
    (path := tmp_path / "damaged.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=f"damaged.json: .*{message}") as error:
        Replay.load(path)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(("size", "message"), [(500, "not JSON"), (10_000_001, "the limit is 10,000,000")])
def test_a_cut_or_huge_file_is_refused(size, message, tmp_path):
    (path := tmp_path / "match.json").write_bytes(FIXTURE.read_bytes()[:500].ljust(size))
    with pytest.raises(InputError, match=message):
        Replay.load(path)


def test_bad_arguments_are_named(tmp_path):
    game = Game(Rules.basic(), seed=0)
    with pytest.raises(InputError, match="move 2: an action must be a whole number"):
        Replay.from_moves(game, [513, 1.5])
    with pytest.raises(InputError, match="start must be the Game"):
        Replay.from_moves(game.rules, [])
    with pytest.raises(InputError, match="is a folder"):
        Replay.from_moves(game, []).save(tmp_path)
    with pytest.raises(InputError, match="last must be a whole number from 1 to 1"):
        Replay.from_moves(game, [513]).save_gif(tmp_path / "a.gif", last=2)
    assert not list(tmp_path.iterdir())


def test_a_gif_shows_the_ball_travel_and_ends_on_the_last_position(tmp_path):
    replay = Replay.from_moves(position(Rules.basic(), {9: (8, 22)}, {}, (8, 22), [2, 3, 1]), [SHOOT, at(8, 26)])
    replay.save_gif(tmp_path / "goal.gif")
    with Image.open(tmp_path / "goal.gif") as gif:
        pictures = [np.array(picture.convert("RGB"), int) for picture in ImageSequence.Iterator(gif)]
    assert len({picture.tobytes() for picture in pictures}) == len(pictures) == 7
    assert np.abs(pictures[-1] - render_image(replay.game()))[:680].mean() < 2
    replay.save_gif(tmp_path / "small.gif", first=2, width=448)
    with Image.open(tmp_path / "small.gif") as gif:
        assert (gif.size, gif.n_frames) == ((448, 376), 6)
