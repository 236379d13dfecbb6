"""Matches and positions for the tests of pictures, replays and the browser game."""

import random

from soccero_gym import Game
from soccero_gym.render.moves import play

ONE, TWO, SHOOT, HANDS, KICK, LEAVE, HEAD, DONE = range(513, 521)
CARD = ["PEN? VAR", "FR 10", "RED? VAR", "OFFSIDES", "HR 11", "PEN? VAR", "RED? VAR", "NR 3", "FR 2", "HR 8", "NR 12"]
OFFICIALS = {"referee": {"home": CARD, "away": CARD}, "goal_review": True, "penalty_chart": True, "shootout": True}


def random_moves(start, seed=0, mistakes=0.0):
    """To full time, with a liking for the ball and the goal. A mistake is any action, or the sandglass."""
    game, rng, moves = start.clone(), random.Random(seed), []
    board = game.rules.board
    while not game.over:
        legal, ball = game.legal_actions(), game.position()["ball"] or 0
        ball = board.squares - 1 - ball if game.to_move else ball
        keen = [action for action in legal if action in (ball, board.squares + 2, board.squares + 6)]
        keen += legal[-2:] if game.phase == "aim" else []
        moves.append(rng.choice(keen if keen and rng.random() < 0.7 else legal))
        if rng.random() < mistakes:
            moves[-1] = rng.choice([-1, ball, rng.randrange(board.actions)])
        play(game, moves[-1])
    return moves


def at(x, y):
    return 19 * y + x


def position(rules, home, away, ball, dice=None, seed=None, **more):
    """Shirts that are not given stand in their formation. `home` and `away` map shirts to (x, y) on the board."""
    players = Game(rules, seed=0).position()["players"]
    players[0][10] = at(11, 11)
    for team, moved in zip(players, (home, away), strict=True):
        for shirt, place in moved.items():
            team[shirt] = at(*place)
    return Game.from_position(rules, {"players": players, "ball": at(*ball), **more}, seed, dice=dice)
