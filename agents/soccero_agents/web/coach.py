"""A trained manager's own probabilities in a position, as opposed to advice."""

from typing import Any

from soccero_agents.web.frames import Data
from soccero_agents.web.hints import button_action, buttons, meaning
from soccero_gym import Game
from soccero_gym.engine.board import in_frame
from soccero_gym.render.scene import legal_squares
from soccero_gym.rules.compile import tables_of

LISTED = 3  # of its likeliest actions


def probabilities(manager: Any, game: Game) -> Data:
    """Its probabilities by square and button, and the result that it expects for home, in an unfinished match."""
    assessment = manager.assess([game.clone(seed=0)])  # a manager never sees the dice to come
    chances, tables, labels = assessment.probabilities[0].tolist(), tables_of(game.rules), buttons(game)
    squares = {square: chances[in_frame(tables, game.record["to_move"], square)] for square in legal_squares(game)}
    pressed = {name: chances[button_action(game, name)] for name in labels}
    best = sorted(squares, key=squares.__getitem__, reverse=True)[:LISTED]
    options = [(meaning(game, square)[1], squares[square]) for square in best]
    options += [(labels[name][0], chance) for name, chance in pressed.items() if chance > 0]
    return {
        "outlook": float(assessment.outlook[0]) * (-1 if game.to_move else 1),
        "squares": list(squares.items()),
        "buttons": pressed,
        "best": sorted(options, key=lambda option: -option[1])[:LISTED],
    }
