"""What a page draws, as JSON can hold it. Squares are in the board's frame."""

from collections.abc import Sequence
from typing import Any

from soccero_gym import Rules
from soccero_gym.render import design
from soccero_gym.render.commentary import commentary
from soccero_gym.render.moves import Move
from soccero_gym.render.scene import Scene, cards, figures, legal_squares, progress
from soccero_gym.render.words import clock, situation

Data = dict[str, Any]


def _rounded(shapes: Sequence[Sequence[design.Point]]) -> list[Any]:
    return [[(round(x, 3), round(y, 3)) for x, y in shape] for shape in shapes]


def ground(rules: Rules, names: Sequence[str]) -> Data:
    """What stays the same for a whole match."""
    board = rules.board
    return {
        "names": list(names),
        "rules": str(rules),
        "width": board.width,
        "height": board.height,
        "grass": [design.grass(board, *board.coordinates(square)) for square in range(board.squares)],
        "chalk": _rounded(design.chalk_lines(board)),
        "goals": _rounded(design.goals(board)),
        "netting": _rounded(design.netting(board)),
        "kits": [[kit._asdict() for kit in side] for side in design.KITS],
        "shirt": design.SHIRT,
        "torso": design.TORSO,
        "heldBall": design.HELD_BALL,
        "patches": _rounded(design.ball_patches(1)),
        "pips": design.PIPS,
    }


def still(scene: Scene, number: int) -> Data:
    """The frame after move `number`, with nothing to animate."""
    game = scene.game
    return {
        "move": number,
        "figures": [list(map(int, figure)) for figure in figures(game)],
        "ball": game.position()["ball"],
        "legal": legal_squares(game),
        "score": game.score,
        "cards": [cards(game, side) for side in (0, 1)],
        "clock": clock(game),
        "time": f"{game.record['half']}H {min(int(game.record['turn']) + 1, game.rules.turns_per_half)}",
        "progress": round(progress(game), 4),
        "toMove": game.to_move,
        "situation": situation(game),
        "caption": scene.caption,
        "routes": scene.routes,
        "runs": scene.runs,
        "rolls": scene.rolls,
        "remarks": [],
    }


def frames_of(scene: Scene, move: Move, number: int) -> tuple[Scene, list[Data]]:
    """The scene after the move, and its frames: one, or for a goal two, the first with the ball in the net."""
    after, before = scene.after(move), still(scene, number)
    frame, remarks = still(after, number), commentary(move)
    action = {
        "remarks": [{"kind": kind, "text": text, "time": before["time"]} for kind, text in remarks],
        "rolled": len(move.rolls),
        "run": move.run,
        "carry": "carry" in move.events,
        "route": move.route,
        "air": "air" in move.events,
    }
    if move.scorer is None:
        return after, [frame | action]
    frozen = {key: before[key] for key in ("figures", "clock", "time")}
    in_net: Data = {"ball": move.route[-1] if move.route else before["ball"], "legal": [], "toMove": None}
    return after, [frame | action | frozen | in_net | {"goal": True, "situation": "Goal!"}, frame | {"routes": []}]
