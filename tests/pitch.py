"""Setting up positions and playing moves by their coordinates, on the standard board."""

import numpy as np

from soccero_gym import Game, Rules

ONE, TWO, SHOOT, HANDS, KICK, LEAVE, HEAD, DONE = range(513, 521)
BASIC, EXTENDED = Rules.basic(), Rules.extended()
NO_OFFSIDE = Rules.basic(offside=False)


def at(x, y):
    return 19 * y + x


def setup(rules, home, away, ball, dice=(), crowd=False, **more):
    """Only the named shirts play, with the keepers and a bystander each; `crowd` lines the rest up on the wings.

    Coordinates are the board's. `ball` is a square, or the shirt of the home player who holds it.
    """
    teams = [{0: (9, 1), 10: (1, 7), **home}, {0: (9, 25), 10: (1, 19), **away}]
    if crowd:
        teams[0] = {shirt: (17, 2 * shirt) for shirt in range(1, 10)} | teams[0]
        teams[1] = {shirt: (16, 2 * shirt + 1) for shirt in range(1, 10)} | teams[1]
    players = [[at(*team[shirt]) if shirt in team else None for shirt in range(11)] for team in teams]
    square = at(*(teams[0][ball] if isinstance(ball, int) else ball))
    return Game.from_position(rules, {"players": players, "ball": square, **more}, dice=dice)


def action_for(game, move):
    if isinstance(move, int):
        return move
    return 512 - at(*move) if game.to_move else at(*move)


def play(game, *moves):
    """A move is a button, or the board coordinates of a square."""
    for move in moves:
        game.step(action_for(game, move))
    return game


def squares(game):
    """The legal squares, as board coordinates."""
    numbers = [512 - action if game.to_move else action for action in game.legal_actions() if action < 513]
    return {(number % 19, number // 19) for number in numbers}


def buttons(game):
    return {action for action in game.legal_actions() if action >= 513}


def where(game, side, shirt):
    square = game.position()["players"][side][shirt]
    return None if square is None else (square % 19, square // 19)


def ball(game):
    square = game.position()["ball"]
    return None if square is None else (square % 19, square // 19)


def restart(game):
    """The restart that began in the last move, quick or not, and the side that has it."""
    kinds = ("kick_off", "start_kick", "goal_kick", "corner", "throw_in", "direct", "indirect", "penalty")
    return next(((kind, game.memory()["turn_side"]) for kind in kinds if kind in game.last_events), None)


def wander(game, seed, offences=0.02):
    """Yield before each move of a random match, in which a few moves are illegal or late."""
    rng = np.random.default_rng(seed)
    while not game.over:
        yield game
        mask, luck = game.action_mask(), rng.random()
        if luck < offences / 4:
            game.timeout()
        elif luck < offences:
            game.infringe(rng.choice(np.flatnonzero(~mask)))
        else:
            game.step(rng.choice(np.flatnonzero(mask)))


def random_actions(masks, rng):
    return np.argmax(rng.random(np.shape(masks)) * masks, axis=-1)
