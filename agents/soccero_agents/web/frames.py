"""What a page draws, as JSON can hold it. Squares are in the board's frame."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from soccero_agents.web.naming import named
from soccero_agents.web.story import remarks_on, shoot_out, state_of_play
from soccero_gym import Rules
from soccero_gym.render import design
from soccero_gym.render.commentary import Remark
from soccero_gym.render.moves import Move
from soccero_gym.render.scene import Scene, cards, figures, legal_squares, progress
from soccero_gym.render.words import SIDES, capital, clock

Data = dict[str, Any]


def _rounded(shapes: Sequence[Sequence[design.Point]]) -> list[Any]:
    return [[(round(x, 3), round(y, 3)) for x, y in shape] for shape in shapes]


def ground(rules: Rules, names: Sequence[str]) -> Data:
    """What stays the same for a whole match."""
    board = rules.board
    return {
        "names": list(names),
        "owners": [named(f"{capital(side)} 1", names).removesuffix(" 1") for side in SIDES],  # before a shirt number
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
        "situation": named(state_of_play(game), scene.names),
        "caption": named(scene.caption, scene.names),
        "routes": scene.routes,
        "runs": scene.runs,
        "rolls": scene.rolls,
        "remarks": [],
    }


def _said(remarks: Sequence[Remark], scene: Scene, time: str) -> list[Data]:
    return [{"kind": kind, "text": named(text, scene.names), "time": time} for kind, text in remarks]


def _captioned(scene: Scene, move: Move, remarks: Sequence[Remark]) -> Scene:
    """The scene after the move. The cause of a restart stays in view while the sides take up their positions."""
    waiting = move.before.record["restart"] and not move.rolls and all(kind == "detail" for kind, _ in remarks)
    caption = "" if waiting else ". ".join(text for _, text in remarks)
    return replace(scene.after(move), caption=caption or scene.caption)


def frames_of(scene: Scene, move: Move, number: int) -> tuple[Scene, list[Data]]:
    """The scene after the move, and its frames: one, with another for a goal and for each kick of a shoot-out."""
    remarks, kicks = remarks_on(move), shoot_out(move)
    after, before = _captioned(scene, move, remarks), still(scene, number)
    frame = still(after, number)
    action = {
        "remarks": _said(remarks[:-1] if kicks else remarks, scene, before["time"]),
        "rolled": len(move.rolls),
        "run": move.run,
        "carry": "carry" in move.events,
        "route": move.route,
        "air": "air" in move.events,
    }
    frames = [frame | action]
    if move.scorer is not None:
        frozen = {key: before[key] for key in ("figures", "clock", "time")}
        in_net: Data = {"ball": move.route[-1] if move.route else before["ball"], "legal": [], "toMove": None}
        frames = [frames[0] | frozen | in_net | {"goal": True, "situation": "Goal!"}, frame | {"routes": []}]
    if not kicks:
        return after, frames
    untold = {"situation": "Shoot-out", "caption": ""}  # the winner is named last
    frames = [each | untold for each in frames]
    for remark, rolls in kicks:
        said = _said([remark], scene, "Pens")
        frames.append(
            frame | untold | {"remarks": said, "caption": said[0]["text"], "rolls": rolls, "rolled": len(rolls)}
        )
    return after, [*frames, frame | {"remarks": _said(remarks[-1:], scene, "Pens")}]
