import re
import subprocess
import sys

import numpy as np
import pytest

from soccero_gym import Game, InputError, Rules
from soccero_gym.render import render_image, render_text
from soccero_gym.render.moves import moves_from
from soccero_gym.render.pitch import draw_pitch, middle_of
from soccero_gym.render.scene import Scene
from soccero_gym.render.text import draw_text
from tests.gym.render.matches import random_moves

EVEN = {"pitch_width": 16, "pitch_length": 24, "goal_width": 4, "goal_area_width": 6, "penalty_area_width": 10}
BOARDS = {
    "standard": {},
    "five_a_side": Rules.load("five_a_side").board,
    "even": {**EVEN, "arc_width": 0},
    "long": {"pitch_length": 100},
    "wide": {"pitch_width": 47},
}


@pytest.mark.parametrize("board", BOARDS)
def test_every_board_is_drawn_at_one_size(board):
    start = Game(Rules.extended(board=BOARDS[board], turns_per_half=4), seed=1)
    games = [move.after for move in moves_from(start, random_moves(start))][::4]
    pictures = [render_image(game) for game in games]
    assert {(picture.shape, picture.dtype) for picture in pictures} == {(pictures[0].shape, np.dtype(np.uint8))}
    assert pictures[0].shape[0] % 16 == pictures[0].shape[1] % 16 == 0
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)
    assert all(len(render_text(game).splitlines()) > start.rules.board.height for game in games)


def test_text_shows_players_ball_dice_and_legal_squares():
    game = Game(Rules.basic(), dice=[2, 3, 1])
    game.step(514)
    lines = render_text(game, names=iter(["Ours", "Theirs"])).splitlines()
    assert lines[0] == "Ours 0-0 Theirs | 1st half, turn 1 of 45"
    assert lines[1 + 26 - 13][4 + 4 * 9 :].startswith("oH10")
    assert lines[-2:] == ["Dice: [2] [3] [1]", "Kick-off: home to aim, 5 points"]
    assert "".join(lines[1:28]).count("+") == len(game.legal_actions())
    assert max(map(len, lines)) <= 80


def test_colour_adds_nothing_but_codes():
    game = Game(Rules.basic(), seed=0)
    coloured = render_text(game, colour=True)
    assert "\x1b[" in coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured).split() == render_text(game).split()
    assert "\x1b" not in render_text(game, names=("\x1b[2J", "b"))


def test_the_route_of_a_bent_kick_is_traced():
    start = Game(Rules.basic(), dice=[2, 2, 6])
    scene = Scene.of(start)
    for move in moves_from(start, [514, start.rules.board.square(13, 12)]):
        scene = scene.after(move)
    assert scene.routes == ((256, start.rules.board.square(10, 12), start.rules.board.square(13, 12)),)
    assert "~   ~   ~   o" in draw_text(scene)


def test_sides_differ_in_brightness_alone():
    game = Game(Rules.basic(), seed=0)
    grey = draw_pitch(Scene.of(game), 32).convert("L")

    def brightness(square):
        x, y = middle_of(game.rules.board, square, 32)
        return np.median(grey.crop((x - 8, y - 8, x + 8, y + 12)))

    home, away = ([brightness(square) for square in team] for team in game.position()["players"])
    assert min(home) > 200
    assert max(away) < 70


def test_drawing_leaves_the_game_alone_and_refuses_other_things():
    game = Game(Rules.extended(), seed=0)
    before = game.state()
    render_image(game, names=("x" * 5000, "\n"))
    assert game.state() == before
    with pytest.raises(InputError, match="only a Game"):
        render_image(before)
    with pytest.raises(InputError, match="two texts"):
        render_text(game, names="ab")


def test_letters_that_the_font_lacks_are_replaced():
    game = Game(Rules.basic(), seed=0)
    assert np.array_equal(render_image(game, names=("Zürich", "東京")), render_image(game, names=("Zurich", "??")))


def test_nothing_that_draws_is_imported_without_a_picture():
    script = (
        "import sys, gymnasium, soccero_gym, soccero_gym.replay\n"
        "env = gymnasium.make('Soccero/Basic-v0', render_mode='ansi'); env.reset(); env.render()\n"
        "print(sorted({'PIL', 'pygame'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
