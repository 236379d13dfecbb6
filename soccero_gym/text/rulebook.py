"""The rules in force, and how to answer, for a player who has seen nothing else."""

from collections.abc import Iterator

import numpy as np

from soccero_gym.engine import names
from soccero_gym.files import AnyPath
from soccero_gym.rules import Board, Rules
from soccero_gym.text.notation import square_name


def explain_rules(rules: Rules | AnyPath) -> str:
    """The rules in force and the notation, in under 5,000 characters of ASCII.

    Args:
        rules: A name, a path or a `Rules`.

    Example:
        >>> "offside" in explain_rules(Rules.basic(offside=False)).lower()
        False
    """
    rules = Rules.load(rules)
    sections = (_board, _turn, _running, _kicking, _whistles, _restarts, _answering)
    return "\n\n".join(" ".join(section(rules)) for section in sections)


def _corners(board: Board, inside: np.ndarray) -> str:
    first, last = np.flatnonzero(inside)[[0, -1]]
    return f"{square_name(board, first)} to {square_name(board, last)}"


def _board(rules: Rules) -> Iterator[str]:
    board, zones = rules.board, rules.board.zones()
    yield f"Soccero is football on a grid, with dice. More goals win, after two halves of {rules.turns_per_half} turns."
    if rules.shootout:
        yield "A level match goes to a shoot-out by dice."
    yield f"A square is a column letter and a row number. The pitch is {_corners(board, zones & names.BORDER == 0)};"
    yield "the ring around it is out."
    for side, flags in (
        ("Home", (names.OWN_GOAL, names.OWN_GOAL_AREA, names.OWN_PENALTY_AREA)),
        ("Away", (names.FAR_GOAL, names.FAR_GOAL_AREA, names.FAR_PENALTY_AREA)),
    ):
        goal, goal_area, penalty_area = (_corners(board, zones & flag) for flag in flags)
        matters = rules.intercept or rules.air or rules.fouls or rules.set_pieces
        yield f"{side}'s goal is {goal}, its goal area {goal_area}{f', its penalty area {penalty_area}' * matters}."
    yield "A player on the ball's square holds it. A diagonal step counts 1. c8..c12 means that line of squares."


def _turn(rules: Rules) -> Iterator[str]:
    yield "A TURN. Say `one` or `two`: that many dice give your points. Then either run or kick."
    yield f"A holder within {rules.board.shot_range} of the goal may say `shoot` instead: two dice, and a kick at goal."
    if rules.start_kick:
        yield "A keeper holding the ball in his penalty area may say `hands` for a restart with free moves,"
        yield "unless a teammate kicked it to him."


def _running(rules: Rules) -> Iterator[str]:
    yield "RUNNING. Split the points over any players: `c5-c7, e3-g5`. A run goes along one row, column or diagonal,"
    yield "over empty squares, to an empty pitch square, at a point a step. It may not end directly left, right, above"
    yield "or below a teammate. Only its own keeper enters a goal area. The turn ends when the points are spent, or at"
    yield "`done`. Ending on the loose ball gains it."
    if rules.carry_turns:
        yield f"A holder carries the ball, but a side may carry in only {rules.carry_turns} turn(s) between kicks."
    else:
        yield "Nobody may carry the ball."
    yield "`c5 leave c7` runs without it. After `one`, your first run may name the opposing holder's square: a tackle."
    yield "You stop one square short, and each rolls a die. If yours is higher, the ball and the next turn are yours."
    if rules.referee is not None:
        yield "On equal dice the referee rolls for a free kick, cards or play on."
    elif rules.fouls:
        yield "Equal dice are a foul: a direct free kick, and on 6-6 a yellow card."
    if rules.fouls:
        yield "Two yellow cards send a player off."


def _kicking(rules: Rules) -> Iterator[str]:
    yield "KICKING. If you hold the ball and have not run, say `kick`. On a kick die of 4-6 the ball may bend once by"
    yield "45 degrees, with all its diagonal steps first or all last, whichever route is better;"
    yield "otherwise it goes straight. Then name the target: `to e9`. It flies exactly the points, over"
    yield "empty squares, or less to stop on a player, who gains it, or to go out. That ends the turn."
    if rules.air:
        yield "When two dice show the same face the ball is in the air, and passes over players."
    if rules.headers and rules.max_headers:
        yield "A teammate who gets an air ball at its full distance may say `head` (one die, straight, in the air) or"
        yield f"`done`, up to {rules.max_headers} headers a turn."
    if rules.deflection:
        yield "On one die, a kick along the edge of the pitch can go out off an opponent who stands next to you."
    scoring = ["`shoot`", *["a direct free kick"] * rules.set_pieces, *["a header"] * rules.headers]
    yield f"Only {' or '.join(scoring)} can score, by a target in the goal. A shot that cannot reach it falls short."
    covers = ["directly left or right of the keeper in his penalty area"] * rules.intercept + [
        "over the keeper"
    ] * rules.air
    if covers:
        goal, corner = ("1-4", "5") if rules.more_goals else ("1-3", "4-5")
        yield f"If it must pass {' or '.join(covers)}, a die decides: {goal} goal, {corner} corner, 6 caught."
    if rules.goal_review:
        yield "A review by dice cancels 1 goal in 12."


def _whistles(rules: Rules) -> Iterator[str]:
    yield "WHISTLES. A barred player who gains the ball gives away a free kick. The taker of a kick-off"
    yield f"{'or any other restart ' * rules.set_pieces}is barred until another player has it."
    if rules.offside:
        yield "Offside: so is a teammate who, at the kick, is in the opposing half,"
        yield f"past row {(rules.board.height - 1) / 2:g}, ahead of the ball, and has fewer"
        yield "than two opponents level with him or nearer their goal line."
    yield f"Having the ball for {rules.possession_turns} turns in a row, counting both sides', gives away a free kick."


def _restarts(rules: Rules) -> Iterator[str]:
    yield "RESTARTS. A ball that goes out gives the other side a throw-in, a corner or a goal kick. At a kick-off all"
    yield "return to formation, and the roll is for a kick."
    if not rules.set_pieces:
        yield "In the others, a player is put on the spot with the ball, and plays a normal turn."
    else:
        yield "In the others, where asked, name the `spot c1` and the `taker c5`, and put back each player who was"
        yield "taken off: `place d6`. Then make any free moves, `c5-h12`, and say `done`. The taking side places up to"
        yield f"{rules.max_free_moves} players, not counting the taker, and then the other as many as it did,"
        yield "or one. A free move goes any distance to"
        yield "an empty pitch square, with a run's limits on teammates and goal areas. Defenders keep off the squares"
        yield "around a corner or free kick, and out of the takers' penalty area if the ball is there. At a goal kick"
        yield "or `hands`, field players keep out of both penalty areas; at a penalty, out of that area and the arc"
        yield "at its edge, and behind the ball. Then the taker rolls for a kick. A throw is one die, over any players,"
        yield "and the thrower steps onto the pitch."
    if rules.fouls:
        yield f"A foul in one's own penalty area is a penalty{', settled by dice' * rules.penalty_chart}."


def _answering(rules: Rules) -> Iterator[str]:
    yield "ANSWERING. You are shown the position and what you may write. End your answer with one line that begins"
    yield "`Move:` and has all that you do up to the next roll or the end of your turn, such as `Move: two` or"
    yield "`Move: c5-c7, e3-g5, done`. After a roll you are asked again. `Move: kick to e9` saves a question, if the"
    yield "kick die allows that target."
