"""The chances in the page's hints. Each is summed from `Game.outcomes`, so none can disagree with the rules."""

from collections.abc import Callable

import numpy as np

from soccero_agents.analysis.shots import scoring_chances
from soccero_gym import Game, Games
from soccero_gym.engine.board import in_frame, in_zone
from soccero_gym.engine.names import FAR_GOAL
from soccero_gym.render.scene import legal_squares
from soccero_gym.rules.compile import tables_of


def action_at(game: Game, square: int) -> int:
    return in_frame(tables_of(game.rules), game.record["to_move"], square)


def outcomes(game: Game, action: int) -> list[tuple[float, Game]]:
    """As if the half went on, since its end makes one position of a tackle won and a tackle lost."""
    turn = int(game.record["turn"])
    if turn + 1 >= game.rules.turns_per_half:
        rules = game.rules.replace(turns_per_half=max(2, game.rules.turns_per_half))
        game = Game.from_position(rules, {**game.position(), **game.memory(), "turn": 0}, seed=0)
    return game.outcomes(action)


def chance_of(game: Game, action: int, holds: Callable[[Game], bool]) -> float:
    return sum(chance for chance, child in outcomes(game, action) if holds(child))


def event_chances(game: Game, action: int) -> dict[str, float]:
    """Of each event that the action can lead to."""
    chances: dict[str, float] = {}
    for chance, child in outcomes(game, action):
        for event in child.last_events:
            chances[event] = chances.get(event, 0) + chance
    return chances


def goal_squares(game: Game) -> list[int]:
    """The legal ones."""
    tables, side = tables_of(game.rules), game.record["to_move"]
    return [square for square in legal_squares(game) if in_zone(tables, side, square, FAR_GOAL)]


def goal_chance(game: Game, action: int) -> float:
    """That the roll for a shot, a kick or a header ends in a goal, if the ball is then aimed at the best spot."""
    return float(scoring_chances(Games([game]), np.array([action]))[0])


def can_tackle(game: Game) -> bool:
    """Whether some player, in phase `select`, can run at the holder."""
    ball = action_at(game, game.record["ball"])
    picks = (action_at(game, square) for square in legal_squares(game))
    return any(picked.action_mask()[ball] for pick in picks for _, picked in game.outcomes(pick))
