"""What a page draws and says, as JSON can hold it, with the sides' names. Squares are in the board's frame."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from soccero_agents.analysis.sentences import named, notation
from soccero_gym import Game, Rules
from soccero_gym.engine.penalties import penalty_scores
from soccero_gym.render import design
from soccero_gym.render.commentary import Remark, commentary
from soccero_gym.render.moves import Move, Roll
from soccero_gym.render.scene import Scene, cards, figures, legal_squares, progress
from soccero_gym.render.words import RESTARTS, SIDES, capital, clock, counted, situation
from soccero_gym.text import square_name

Data = dict[str, Any]

SWITCHES = {
    "offside": ("Offside", "A pass to a player behind the defence is whistled."),
    "intercept": ("Keeper dives", "He also covers the squares beside him."),
    "more_goals": ("More goals", "The keeper saves less often."),
    "air": ("High balls", "A kick on a double flies over players."),
    "headers": ("Headers", "A high ball can be headed on."),
    "deflection": ("Deflections", "Play it out off an opponent on the line."),
    "fouls": ("Fouls", "Equal dice in a tackle are a foul."),
    "set_pieces": ("Set pieces", "Both sides move players before a restart."),
    "start_kick": ("Keeper's kicks", "He may pick the ball up and kick it out."),
    "goal_review": ("Goal review", "A video review may rule a goal out."),
    "penalty_chart": ("Penalty chart", "Dice alone settle a penalty."),
    "shootout": ("Shoot-out", "Penalties settle a draw."),
}


def _rounded(shapes: Sequence[Sequence[design.Point]]) -> list[Any]:
    return [[(round(x, 3), round(y, 3)) for x, y in shape] for shape in shapes]


def ground(rules: Rules, names: Sequence[str]) -> Data:
    """What stays the same for a whole match."""
    board = rules.board
    return {
        "names": list(names),
        "owners": [named(f"{capital(side)} 1", names).removesuffix(" 1") for side in SIDES],  # before a shirt number
        "rules": rules_in_words(rules),
        "squares": [square_name(board, square) for square in range(board.squares)],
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
        "notation": notation([move]),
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


def restart_name(game: Game) -> str:
    """Such as "corner to home", or nothing in open play."""
    restart = game.position()["restart"]
    return f"{RESTARTS[restart]} to {SIDES[game.record['turn_side']]}" if restart else ""


def state_of_play(game: Game) -> str:
    words, restart = situation(game), restart_name(game)
    return capital(f"{restart}: {words.partition(': ')[2]}") if restart else words


def tie_rule(rules: Rules) -> str:
    """What equal dice mean in a tackle."""
    if rules.referee is not None:
        return "the referee's card decides a tie"
    return "a tie is a foul" if rules.fouls else "a tie goes to the holder"


def remarks_on(move: Move) -> list[Remark]:
    remarks, dice = commentary(move), move.after.last_dice
    if "tackle" in move.events and dice[0] == dice[1]:
        kind, text = remarks[0]
        both = "" if str(dice[0]) + " against" in text or "both rolled" in text else f"both rolled {dice[0]}, and "
        remarks[0] = Remark(kind, f"{text}; {both}{tie_rule(move.before.rules)}")
    return remarks


def shoot_out(move: Move) -> list[tuple[Remark, tuple[Roll, ...]]]:
    """If the move ended in one: how it works, and then each kick with its dice."""
    if "shootout" not in move.events:
        return []
    *others, last = (str(total) for total in range(2, 13) if not penalty_scores(total))
    rule = f"Level, so a shoot-out: a kick is two dice, and scores unless they make {', '.join(others)} or {last}"
    told: list[tuple[Remark, tuple[Roll, ...]]] = [(Remark("period", rule), ())]
    dice, goals = move.after.last_dice[sum(len(roll.faces) for roll in move.rolls) :], [0, 0]
    for kick, faces in enumerate(zip(dice[::2], dice[1::2], strict=True)):
        scores = bool(penalty_scores(sum(faces)))
        goals[kick % 2] += scores
        fate = f"{SIDES[kick % 2]} {'scores' if scores else 'misses'} kick {kick // 2 + 1}"
        text = f"{fate}: the dice make {sum(faces)}, and it is {goals[0]}-{goals[1]} on penalties"
        told.append((Remark("whistle", capital(text)), (Roll("Penalty", faces),)))
    return told


def rules_in_words(rules: Rules) -> str:
    """Such as "The basic rules, with 10 turns a half and high balls."."""
    base, changes = rules.changes()
    words = [f"{counted(changes.pop('turns_per_half'), 'turn')} a half"] if "turns_per_half" in changes else []
    if changes.pop("board", None):
        words.append(
            f"{rules.board.players} a side on a pitch of {rules.board.pitch_width} by {rules.board.pitch_length}"
        )
    words += [
        ("" if changes.pop(key) else "no ") + label.lower() for key, (label, _) in SWITCHES.items() if key in changes
    ]
    words += ["a referee's card"] * bool(changes.pop("referee", None)) + ["other limits of its own"] * bool(changes)
    return f"The {base} rules{', with ' * bool(words)}{', '.join(words)}."
