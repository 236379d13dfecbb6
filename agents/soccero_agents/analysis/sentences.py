"""A plan as steps that a page can draw, and as one sentence of football. Squares are in the board's frame."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from soccero_agents.analysis.odds import percent, scoring_chances
from soccero_gym import Board, Game, Games
from soccero_gym.render.commentary import commentary
from soccero_gym.render.moves import KEEPERS_ATTEMPTS, Move
from soccero_gym.render.words import RESTARTS, SIDES, capital, counted, player_name
from soccero_gym.text import spell
from soccero_gym.toolkit import (
    FAR_GOAL,
    FAR_PENALTY_AREA,
    MAX_TEAM,
    NOBODY,
    OPEN_PLAY,
    OWN_PENALTY_AREA,
    SHOOT,
    SHOOTING_RANGE,
    distance,
    holds_ball,
    in_zone,
    next_to_place,
    tables_of,
)

Step = dict[str, Any]
_AREAS = (
    ("the left of defence", "central defence", "the right of defence"),
    ("left midfield", "central midfield", "right midfield"),
    ("the left wing", "the front of the penalty area", "the right wing"),
)
ROLLS = ("ONE", "TWO", "SHOOT", "KICK", "HEAD")
LONGEST = 150  # characters
PLAYER = re.compile(r"(home|away) \d+ |the (home|away) keeper ")
THREATEN, BLOCK = " to threaten a shot", " to block the shot"
TELLING_CHANCE = 0.05  # a smaller change in the chance of a shot is not given as a run's reason
YOU = "You"  # the name of a person who plays a manager and gave none
LONGEST_NAME = 24  # characters of a name in a sentence

_MENTION = re.compile(
    r"\b(?:the (?P<keepers>home|away)(?= keeper)"
    r"|(?<!square )(?<!squares )(?P<side>home|away)\b(?P<shirt>(?= \d+\b(?![%-])))?)",
    re.IGNORECASE,
)


def plan_of(moves: Sequence[Move]) -> dict[str, Any]:
    """One side's moves in one turn: in words, in the notation, and as steps to draw."""
    return {"text": sentence(moves), "notation": notation(moves), "steps": steps_of(moves)}


def notation(moves: Sequence[Move]) -> str:
    """Each line from one roll to the next, as `spell` writes it. Offences and lapses have no spelling."""
    lines: list[list[Move]] = [[]]
    for move in itertools.takewhile(lambda move: move.action is not None, moves):
        lines[-1].append(move)
        lines += [[]] * bool(move.after.last_dice or move.button in ROLLS)
    return "; ".join(spell(line[0].before, [move.action or 0 for move in line]) for line in lines if line)


def kind_of_step(move: Move) -> str:
    if move.action is None:
        return "lapse"
    if move.button:
        return "roll" if move.button in ("ONE", "TWO") else move.button.lower()
    phase = move.before.phase
    if phase == "aim":
        if "shot" in move.events or in_zone(move.tables, move.side, move.square, FAR_GOAL):
            return "shot"
        return "pass" if "pass" in move.events else "clear"
    if phase == "run":
        if move.square == move.origin:
            return "tackle" if "tackle" in move.events else "fetch"
        return "dribble" if "carry" in move.events else "run"
    return "pick" if phase in ("select", "lift") else phase


def paths_of(moves: Sequence[Move]) -> list[list[int]]:
    """The corners of each move's arrow. A player who is placed from off the board has only where he lands."""
    paths = []
    lifted_from = None
    for move in moves:
        phase = move.before.phase
        if move.square < 0 or phase in ("select", "lift"):
            path = []
        elif phase == "aim":
            path = list(move.route)
        elif phase == "run":
            path = [move.before.record["square"][move.before.record["runner"]], move.square]
        elif phase == "taker":
            path = [move.square, move.origin]
        else:
            path = [move.square] if lifted_from is None else [lifted_from, move.square]
        lifted_from = move.square if phase == "lift" else None
        paths.append(list(dict.fromkeys(map(int, path))))
    return paths


def steps_of(moves: Sequence[Move]) -> list[Step]:
    steps: list[Step] = []
    arrows = 0
    certain = True
    for move, path in zip(moves, paths_of(moves), strict=True):
        kind = kind_of_step(move)
        ends = [int(move.square)] * 2 if kind == "pick" else path
        arrows += bool(path)
        steps.append(
            {
                "action": int(move.number),
                "kind": kind,
                "button": move.button,
                "from": ends[0] if len(ends) > 1 else None,
                "to": ends[-1] if ends else None,
                "path": path,
                "number": arrows if path else None,
                "certain": certain,
            }
        )
        certain = certain and not move.after.last_dice
    return steps


def seen_by(board: Board, side: int, square: int) -> tuple[int, int]:
    return board.coordinates(board.squares - 1 - square if side else square)


def place(board: Board, side: int, square: int) -> str:
    x, y = seen_by(board, side, square)
    zones = board.zones().ravel()[board.square(x, y)]
    if zones & (FAR_PENALTY_AREA | OWN_PENALTY_AREA):
        return "the penalty area" if zones & FAR_PENALTY_AREA else "his own penalty area"
    return _AREAS[3 * y // board.height][3 * x // board.width]


def direction(board: Board, side: int, start: int, end: int) -> str:
    """Such as "forward and left". A small part of the way is left out."""
    (from_x, from_y), (x, y) = seen_by(board, side, start), seen_by(board, side, end)
    along, across = y - from_y, x - from_x
    words = [
        ("forward" if along > 0 else "back") * (2 * abs(along) > abs(across)),
        ("right" if across > 0 else "left") * (2 * abs(across) > abs(along)),
    ]
    return " and ".join(filter(None, words))


def part_of_goal(board: Board, side: int, square: int) -> str:
    off_centre = seen_by(board, side, square)[0] - board.centre[0]
    hand = "right" if off_centre > 0 else "left"
    if off_centre == 0:
        return "the middle of the goal"
    return f"the {hand} corner" if abs(off_centre) == board.goal_width // 2 else f"{hand} of the middle"


def sentence(moves: Sequence[Move]) -> str:
    """Of one side's moves in one turn."""
    told = [move for move in moves if kind_of_step(move) not in ("pick", "leave")] or moves
    parts: list[str] = []
    clauses: list[str] = []
    for move, following in itertools.zip_longest(told, told[1:]):
        if move.button in ROLLS and following:
            parts += [_listed(clauses) + "; " if clauses else "", _roll(move, following)]
            clauses = []
        elif not (move.button == "DONE" and clauses):
            clauses.append(_clause(move))
    return capital(_side_named_once("".join(parts) + _listed(clauses), SIDES[moves[0].side])) + "."


def _side_named_once(text: str, side: str) -> str:
    """From its second player on, "home 7" is "number 7", and "the home keeper" is "the keeper"."""
    first = re.search(rf"{side} (\d+|keeper)", text)
    head, rest = (text[: first.end()], text[first.end() :]) if first else (text, "")
    return head + re.sub(rf"{side} (?=\d)", "number ", rest.replace(f"{side} keeper", "keeper"))


def _listed(clauses: list[str]) -> str:
    """As many as can be read at a glance. The arrows show the rest."""
    told = max(1, sum(length <= LONGEST for length in itertools.accumulate(map(len, clauses))))
    told += told + 1 == len(clauses)
    rest = f", and {len(clauses) - told} more moves follow" * (len(clauses) > told)
    text = ", then ".join(map(_going_on, ["", *clauses], clauses[:told])) + rest
    return re.sub(rf"({THREATEN}|{BLOCK})(?=.*\1)", "", text)  # a shared purpose is given once, at the end


def _going_on(previous: str, clause: str) -> str:
    """Without its subject, if that is the last one's too."""
    subject = PLAYER.match(previous)
    return clause.removeprefix(subject[0]) if subject else clause


def _clause(move: Move) -> str:
    kind, state = kind_of_step(move), move.before.record
    if kind == "lapse":
        text = commentary(move)[0].text
        return text[0].lower() + text[1:]
    if move.button:
        return _button(move)
    if kind in ("run", "dribble"):
        return _run(move, kind)
    if kind == "fetch":
        whistled = ", and is whistled" if move.events & {"offside", "second_touch"} else ""
        return f"{player_name(state['runner'])} runs onto the loose ball{whistled}"
    if kind == "tackle":
        return f"{player_name(state['runner'])} tackles {player_name(move.holder)}"
    if kind == "place":
        return _placing(move)
    if kind == "taker":
        return f"{player_name(move.stood_on(move.square))} takes it"
    if kind == "spot":
        return f"put the ball on {_spot(move)}"
    return f"pick {player_name(move.stood_on(move.square))}" if kind == "pick" else _play(move)


def _placing(move: Move) -> str:
    player = player_name(next_to_place(move.before.record, move.tables))
    where = place(move.before.rules.board, move.side, move.square)
    gap = counted(distance(move.tables, move.origin, move.square), "square")
    return f"{player} goes to {where}{_marking(move) or f' ({gap} from the ball)'}"


def _spot(move: Move) -> str:
    board = move.before.rules.board
    across = move.number % board.width - board.centre[0]
    hand = "right" if across > 0 else "left"
    return f"the {hand}, {counted(abs(across), 'square')} off the middle" if across else "the middle square"


def _button(move: Move) -> str:
    holder, at_restart = player_name(move.holder), move.before.record["restart"] != OPEN_PLAY
    if move.button == "SHOOT":
        return f"shoot with {holder}, which scores {percent(_scoring_chance(move.before))} of the time"
    if move.button == "DONE":
        ending = {"lift": "make no more free moves", "header": f"{holder} brings the ball down"}
        return ending.get(move.before.phase, "end the turn, and leave everyone where he is")
    return {
        "ONE": "take it short, with one die" if at_restart else "roll one die",
        "TWO": "take it long, with two dice" if at_restart else "roll two dice",
        "HANDS": f"{holder} picks the ball up to kick it out",
        "KICK": "play the ball",
        "HEAD": "head it on",
        "LEAVE": f"{holder} leaves the ball",
    }[move.button or ""]


def _roll(move: Move, following: Move) -> str:
    """Up to the words for what follows, with the roll that it supposes."""
    bends = len(following.route) > 2
    if move.button == "KICK":
        return "if the ball may bend, " if bends else ""
    state = following.before.record
    points = int(state["points"])
    is_lofted = state["in_air"] and move.button != "HEAD" and following.before.phase == "aim"
    roll = f"a double {points // 2}" if is_lofted else f"{'an' if points in (8, 11) else 'a'} {points}"
    return f"{_button(move)}: with {roll}{' and a bend' * bends}, "


def _way(move: Move, start: int) -> str:
    length = counted(distance(move.tables, start, move.square), "square")
    return f"{length} {direction(move.before.rules.board, move.side, start, move.square)}"


def _run(move: Move, kind: str) -> str:
    state, board = move.before.record, move.before.rules.board
    start = int(state["square"][state["runner"]])
    verb = "leaves the ball and runs" if state["left_ball"] else f"{kind}s"
    arrival = place(board, move.side, move.square)
    aim = _purpose(move) or _marking(move) or f" to {arrival}" * (arrival != place(board, move.side, start))
    return f"{player_name(state['runner'])} {verb} {_way(move, start)}{aim}"


def _purpose(move: Move) -> str:
    if move.events & {"half_time", "full_time", "time_wasting"}:
        return ""
    for side, sign, words in ((move.side, 1, THREATEN), (1 - move.side, -1, BLOCK)):
        if sign * (_threat(move.after, side) - _threat(move.before, side)) >= TELLING_CHANCE:
            return words
    return ""


def _marking(move: Move) -> str:
    """Whom a defender ends up next to, the holder before all."""
    state, opponent = move.before.record, 1 - move.side
    if not holds_ball(state, opponent):
        return ""
    team = range(MAX_TEAM * opponent + 1, MAX_TEAM * opponent + move.before.rules.board.players)
    squares = {player: int(state["square"][player]) for player in team}
    near = [player for player, at in squares.items() if at >= 0 and distance(move.tables, at, move.square) == 1]
    if move.holder in near:
        return f" to close down {player_name(move.holder)}"
    return f" to mark {player_name(near[0])}" if near else ""


def _play(move: Move) -> str:
    board, player, receiver = move.before.rules.board, player_name(move.holder), move.stood_on(move.square)
    verbs = {"header": "heads", "throw": "throws", "air": "lofts", "bend": "curls", "kick": "plays"}
    plays = f"{player} {next(word for event, word in verbs.items() if event in move.events)} it"
    if in_zone(move.tables, move.side, move.square, FAR_GOAL):
        keeper = "within" if move.events & KEEPERS_ATTEMPTS else "out of"
        return f"{plays} {_towards(part_of_goal(board, move.side, move.square))}, {keeper} the keeper's reach"
    if "deflection" in move.events:
        return f"{plays} out off an opponent{_restart(move)}"
    way = _way(move, move.origin)
    if "out" in move.events:
        return f"{plays} {way}, out of play{_restart(move)}"
    where = place(board, move.side, move.square)
    if receiver == NOBODY:
        return f"{plays} {way}, into space {_at(where)}"
    if receiver // MAX_TEAM != move.side:
        return f"{plays} straight to {player_name(receiver)}"
    return f"{plays} to {player_name(receiver)}" + (
        ", who is offside" if "offside" in move.events else f" {_at(where)}"
    )


def _restart(move: Move) -> str:
    return next((f" for a {RESTARTS[each]}" for each in ("throw_in", "corner", "goal_kick") if each in move.events), "")


def _towards(part: str) -> str:
    return f"at {part}" if part.startswith("the") else part


def _at(where: str) -> str:
    preposition = "on" if where.endswith(("wing", "of defence")) else "at" if "front" in where else "in"
    return f"{preposition} {where}"


def _threat(game: Game, side: int) -> float:
    """The chance of a shot in open play, if it were that side's turn."""
    state = game.record
    if not (holds_ball(state, side) and in_zone(tables_of(game.rules), side, state["ball"], SHOOTING_RANGE)):
        return 0.0
    position = {key: value for key, value in game.position().items() if key in ("players", "ball")}
    return _scoring_chance(Game.from_position(game.rules, position | {"to_move": side}, seed=0))


def _scoring_chance(game: Game) -> float:
    return float(scoring_chances(Games([game]), np.array([game.rules.board.squares + SHOOT]))[0])


def named(text: str, names: Sequence[str]) -> str:
    """Turns "home 7" into "Ann's 7", and "away wins" into "easy wins". The text must hold no user's words yet."""

    def rename(mention: re.Match[str]) -> str:
        end = (mention["keepers"] or mention["side"]).lower()
        name, owns = names[SIDES.index(end)].strip(), mention["keepers"] or mention["shirt"] is not None
        if names[0] == names[1] or name.lower() in ("", end):
            return mention[0]
        if name == YOU:
            words = "your" if owns else "your side"
            return capital(words) if mention[0][0].isupper() else words
        name = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
        return name.replace(": ", ":\N{NO-BREAK SPACE}") + ("'s" if owns else "")  # the banner parts a remark at ": "

    return _MENTION.sub(rename, text)
