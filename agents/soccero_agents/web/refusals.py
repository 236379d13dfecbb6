"""Why a click is refused. The engine has already said that it is; these ask its rules which one forbids it."""

from soccero_gym import Game
from soccero_gym.engine import names
from soccero_gym.engine.board import distance, in_line, in_zone, step_towards
from soccero_gym.engine.free_moves import faces_penalty, forbidden_zones, must_keep_distance, next_to_place
from soccero_gym.engine.players import holds_ball, is_empty, player_at, side_of, zones_closed_to
from soccero_gym.engine.routes import BLOCKED, judge_shot
from soccero_gym.engine.running import can_pass_over, may_carry, runner_has_ball
from soccero_gym.engine.targets import may_score
from soccero_gym.render.words import RESTARTS, capital, counted, player_name
from soccero_gym.rules.compile import tables_of

BESIDE_TEAMMATE = "A player may not stop right beside a teammate. Corner to corner is fine."
CARRIED_ENOUGH = "Your side may not carry the ball any further before a pass, so he has to leave it behind."
GOAL_AREA = "Only its own keeper may enter a goal area."


def goal_distance(game: Game) -> int:
    """From the ball to the nearest square of the goal that the side to move attacks."""
    board, tables = game.rules.board, tables_of(game.rules)
    row = 0 if game.to_move else board.height - 1
    posts = range(int(tables.goal_left), int(tables.goal_right) + 1)
    return min(distance(tables, game.record["ball"], board.square(x, row)) for x in posts)


def why_not_button(game: Game, button: str) -> str:
    holds = holds_ball(game.record, game.record["to_move"])
    if button == "SHOOT" and game.phase == "declare" and holds and not game.record["restart"]:
        return f"The goal is {goal_distance(game)} squares away. You may shoot from {game.rules.board.shot_range}."
    if button == "KICK" and game.phase == "select" and holds:
        return "A turn is for running or for a pass, and you have already run."
    if button == "KICK" and game.phase == "select":
        return "You do not have the ball."
    if button in ("ONE", "TWO", "SHOOT", "KICK", "HEAD") and game.phase in ("select", "aim"):
        return "You have already rolled. Go on from here."
    return "That is not one of your choices now."


def why_not_square(game: Game, square: int) -> str:
    """`square` is in the board's frame, and is not legal."""
    if game.phase == "declare":
        return "Roll first: choose one of the buttons."
    if game.phase == "header":
        return "First choose whether to head it on or bring it down."
    if game.phase == "spot":
        corner = game.record["restart"] == names.CORNER
        return "A corner is taken at one of the two lit flags." if corner else "It is taken from your own goal area."
    return {"run": _running, "aim": _aiming, "place": _placing}.get(game.phase, _picking)(game, square)


def _picking(game: Game, square: int) -> str:
    state, player = game.record, player_at(game.record, square)
    if player == names.NOBODY:
        return "Nobody stands there. First click one of your ringed players."
    name = capital(player_name(player))
    if side_of(player) != game.to_move:
        return f"{name} is on the other side. First click one of your own ringed players."
    if game.phase == "select":
        return f"{name} is hemmed in: there is no square that he may run to."
    if square == state["ball"]:
        return f"{name} is the taker, and stays with the ball."
    if faces_penalty(state, player):
        return "The keeper stays on his line for a penalty."
    return f"{name} has already been moved for this restart."


def _standing(game: Game, player: int, square: int) -> str | None:
    """What keeps the player off the square, however he gets there."""
    state, tables = game.record, tables_of(game.rules)
    if not is_empty(state, square):
        return f"{capital(player_name(player_at(state, square)))} is standing there."
    if in_zone(tables, names.HOME, square, names.BORDER):
        return "Players stay on the pitch."
    return GOAL_AREA if in_zone(tables, side_of(player), square, zones_closed_to(player)) else None


def _running(game: Game, square: int) -> str:
    state, tables, runner = game.record, tables_of(game.rules), game.record["runner"]
    start, points = int(state["square"][runner]), int(state["points"])
    if runner_has_ball(state) and not may_carry(state, tables):
        return CARRIED_ENOUGH
    if square == state["ball"] and holds_ball(state, 1 - side_of(runner)):
        if state["roll"] != names.ONE_DIE:
            return "You may tackle only in a turn on one die."
        if state["spent"]:
            return "A tackle has to be the first run of the turn."
    elif reason := _standing(game, runner, square):
        return reason
    if not in_line(tables, start, square):
        return "A run goes in one straight line: along, across or diagonally."
    if (length := distance(tables, start, square)) > points:
        return f"That is {counted(length, 'square')} away, and you have {counted(points, 'point')}."
    step = step_towards(tables, start, square)
    for between in range(start + step, square, step):
        if not can_pass_over(state, tables, runner, between):
            blocker = player_at(state, between)
            return GOAL_AREA if blocker == names.NOBODY else f"{capital(player_name(blocker))} is in the way."
    return BESIDE_TEAMMATE


def _aiming(game: Game, square: int) -> str:
    state, tables, side, ball = game.record, tables_of(game.rules), game.record["to_move"], game.record["ball"]
    length, points = distance(tables, ball, square), int(state["points"])
    if square == ball:
        return "The ball is there now. Click where it should go."
    if in_zone(tables, side, square, names.OWN_GOAL):
        return "You may not play the ball into your own goal."
    if in_zone(tables, side, square, names.FAR_GOAL) and not may_score(state):
        return "This ball cannot score. In open play, choose Shoot at the start of a turn."
    if length > points:
        return f"That is {counted(length, 'square')} away, and the dice give {points}."
    if not in_line(tables, ball, square) and not state["may_bend"]:
        kicked = state["roll"] not in (names.HEADED_BALL, names.THROWN_BALL)
        return "It goes straight: " + ("a bend needs 4 to 6 on the bend die." if kicked else "only a kick can bend.")
    if state["roll"] == names.THROWN_BALL and tables.x[square] == tables.x[ball]:
        return "A throw-in goes into the pitch, not along the line."
    if judge_shot(state, tables, 1 - side, ball, square, state["in_air"], False) == BLOCKED:
        on_the_way = "The ball would be out of play" + ("" if state["in_air"] else ", or hit a player,")
        return f"{on_the_way} before it got there."
    if length < points and is_empty(state, square) and not in_zone(tables, side, square, names.BORDER):
        return f"The ball goes the full {points} squares, unless it stops at a player or goes out."
    if state["roll"] == names.ANNOUNCED_SHOT:
        return "A shot goes into the goal if it can, and otherwise as near to it as it can."
    return "This kick has to leave your penalty area, and not over your own goal line."


def _placing(game: Game, square: int) -> str:
    state, tables = game.record, tables_of(game.rules)
    player, restart = next_to_place(state, tables), RESTARTS[game.position()["restart"]]
    if reason := _standing(game, player, square):
        return reason
    if in_zone(tables, side_of(player), square, forbidden_zones(state, tables, player)):
        area = "the penalty area and its arc, and behind the ball" if restart == "penalty" else "that penalty area"
        return f"At this {restart} he has to stay out of {area}."
    if must_keep_distance(state, player) and distance(tables, square, state["ball"]) <= 1:
        return f"Defenders have to stand back from the ball at this {restart}."
    return BESIDE_TEAMMATE
