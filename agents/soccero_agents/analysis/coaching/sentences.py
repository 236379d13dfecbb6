"""A plan in one sentence of football: who runs where, and who kicks to whom."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from soccero_agents.analysis.coaching.places import direction, part_of_goal, place
from soccero_agents.analysis.coaching.steps import kind_of_step
from soccero_agents.analysis.shots import scoring_chances
from soccero_agents.analysis.standing import percent
from soccero_gym import Game, Games
from soccero_gym.render.commentary import commentary
from soccero_gym.render.moves import KEEPERS_ATTEMPTS, Move
from soccero_gym.render.words import RESTARTS, SIDES, capital, counted, player_name
from soccero_gym.toolkit import (
    FAR_GOAL,
    MAX_TEAM,
    NOBODY,
    OPEN_PLAY,
    SHOOT,
    SHOOTING_RANGE,
    distance,
    holds_ball,
    in_zone,
    next_to_place,
    tables_of,
)

LONGEST = 150  # characters
PLAYER = re.compile(r"(home|away) \d+ |the (home|away) keeper ")
THREATEN, BLOCK = " to threaten a shot", " to block the shot"
TELLING_CHANCE = 0.05  # a smaller change in the chance of a shot is not given as a run's reason


def sentence(moves: Sequence[Move]) -> str:
    """Of one side's moves in one turn."""
    told = [move for move in moves if kind_of_step(move) not in ("pick", "leave")] or moves
    parts: list[str] = []
    clauses: list[str] = []
    for move, following in itertools.zip_longest(told, told[1:]):
        if move.button in ("ONE", "TWO", "SHOOT", "KICK", "HEAD") and following:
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
