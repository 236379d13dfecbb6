"""What a person is asked to do, and what each button and lit square would mean, in football words."""

from soccero_gym import Game
from soccero_gym.engine import names
from soccero_gym.engine.ball import is_deflection
from soccero_gym.engine.board import distance, in_zone
from soccero_gym.engine.free_moves import next_to_place
from soccero_gym.engine.players import holds_ball, is_empty, player_at, side_of
from soccero_gym.engine.possession import is_barred, offside_players
from soccero_gym.engine.routes import CLEAR, judge_shot
from soccero_gym.engine.running import runner_has_ball
from soccero_gym.render.scene import legal_squares
from soccero_gym.render.words import RESTARTS, capital, counted, player_name
from soccero_gym.rules.compile import tables_of

WARN_OF_TIME_WASTING = 4  # turns ahead


def prompt(game: Game) -> tuple[str, str]:
    """A heading and a line of help, for the side to move in an unfinished match."""
    state, restart = game.record, names.RESTARTS[game.record["restart"]]
    points = counted(int(state["points"]), "point")
    if game.phase == "declare":
        heading, advice = _declaring(game)
    elif game.phase == "select":
        may_pass = button_action(game, "KICK") in game.legal_actions()
        heading = f"{points}: {'pass, or ' if may_pass else ''}pick a player"
        advice = "Click a ringed player to see where he can run. A square costs a point, and players can share them."
    elif game.phase == "run":
        heading, advice = f"{points}: run with {player_name(state['runner'])}", _running(game)
    elif game.phase == "aim":
        heading, advice = _aiming(game)
    elif game.phase == "place":
        heading = f"place {player_name(next_to_place(state, tables_of(game.rules)))}"
        advice = "Click any lit square. It costs nothing, however far it is."
    else:
        heading, advice = {
            "header": ("head it on?", "The ball drops onto his head. A header flies over everyone, and can score."),
            "spot": ("place the ball", "Click the lit square from which it will be taken."),
            "taker": ("pick the taker", "Click any of your players. He goes straight to the ball."),
            "lift": ("free moves", "You may move ringed players anywhere, free. Click one, or say that you are ready."),
        }[game.phase]
    return capital(f"{RESTARTS[restart]}: {heading}" if restart else heading), advice


def _declaring(game: Game) -> tuple[str, str]:
    state, side = game.record, game.record["to_move"]
    if state["restart"] == names.PENALTY:
        return "shoot", "Roll for the shot, and then pick your spot."
    if state["restart"]:
        return "roll for the kick", "The dice say how far the ball goes. The taker may not be next to touch it."
    if holds_ball(state, side):
        left = game.rules.possession_turns - int(state["possession_count"])
        hurry = f" Hurry: time-wasting is whistled in {counted(left, 'turn')}." if left <= WARN_OF_TIME_WASTING else ""
        return "you have the ball", f"Roll, then spend the points on one pass or on runs. Only a shot scores.{hurry}"
    if holds_ball(state, 1 - side):
        return "win the ball back", "To tackle, roll one die and run straight at the holder. Two dice take you further."
    return "the ball is loose", "Roll, then end a run on the ball to take it."


def _running(game: Game) -> str:
    state = game.record
    if state["left_ball"]:
        return "He will leave the ball behind. Click a lit square, or another player."
    if runner_has_ball(state):
        return "He takes the ball with him. Click a lit square, or another player."
    if state["ball"] in legal_squares(game):
        aim = "tackle: the higher die wins it" if holds_ball(state, 1 - state["to_move"]) else "take it"
        return f"Click the ball to {aim}. Or click any other lit square."
    return "Click a lit square, or another player."


def _aiming(game: Game) -> tuple[str, str]:
    state, tables = game.record, tables_of(game.rules)
    reach = counted(int(state["points"]), "square")
    if any(in_zone(tables, state["to_move"], square, names.FAR_GOAL) for square in legal_squares(game)):
        return "pick your spot", "Click a lit square in the goal. A star means that the keeper cannot reach it."
    if state["roll"] == names.ANNOUNCED_SHOT:
        return "the shot is off target", f"With {reach} it cannot find the goal. Click where it ends."
    flight = "flies over players" if state["in_air"] else "stays on the ground"
    bend = "may bend once" if state["may_bend"] else "goes straight"
    return f"play it {reach}", f"The ball {flight} and {bend}. It can stop sooner at a player. Click a lit square."


def button_action(game: Game, button: str) -> int:
    return game.rules.board.squares + names.BUTTONS.index(button)


def buttons(game: Game) -> dict[str, tuple[str, str]]:
    """The label and hint of each button worth showing. Shoot and Pass are there for the holder even if forbidden."""
    state, legal = game.record, game.legal_actions()
    holds, restart = holds_ball(state, state["to_move"]), bool(state["restart"])
    labels = {
        "ONE": ("Short kick", "one die") if restart else ("Roll one die", "1 to 6" if holds else "allows a tackle"),
        "TWO": ("Long kick", "two dice") if restart else ("Roll two dice", "2 to 12"),
        "SHOOT": ("Shoot", _shooting_hint(game) if game.phase == "declare" else ""),
        "HANDS": ("Pick it up", "and kick it out"),
        "KICK": ("Pass", f"up to {counted(int(state['points']), 'square')}"),
        "LEAVE": ("Leave the ball", "run without it"),
        "HEAD": ("Head it on", "one die"),
        "DONE": {"lift": ("Ready", "no more moves"), "header": ("Bring it down", "keep the ball")}.get(game.phase)
        or ("End turn", "drop the points"),
    }
    tempting = {"declare": "SHOOT", "select": "KICK"}.get(game.phase) if holds and not restart else None
    return {name: words for name, words in labels.items() if button_action(game, name) in legal or name == tempting}


def goal_distance(game: Game) -> int:
    """From the ball to the nearest square of the goal that the side to move attacks."""
    board, tables = game.rules.board, tables_of(game.rules)
    row = 0 if game.to_move else board.height - 1
    posts = range(int(tables.goal_left), int(tables.goal_right) + 1)
    return min(distance(tables, game.record["ball"], board.square(x, row)) for x in posts)


def _shooting_hint(game: Game) -> str:
    away = goal_distance(game)
    return f"needs {max(2, away)} or more" if away <= game.rules.board.shot_range else "too far out"


def meaning(game: Game, square: int) -> tuple[str, str]:
    """Of a legal square: its kind (plain, player, ball, goal, sure or risky), and a few words."""
    state, tables, side = game.record, tables_of(game.rules), game.record["to_move"]
    player = names.NOBODY if is_empty(state, square) else player_at(state, square)
    if game.phase == "aim":
        return _target(game, square, player)
    if game.phase != "run":
        return ("plain", "Place here") if player == names.NOBODY else ("player", capital(player_name(player)))
    if square != state["ball"]:
        return "plain", f"Run here for {counted(distance(tables, state['square'][state['runner']], square), 'point')}"
    if holds_ball(state, 1 - side):
        return "ball", f"Tackle {player_name(player)}"
    if is_barred(state, state["runner"]):
        return "risky", "He is flagged: taking the ball gives away a free kick"
    return "ball", "Take the ball"


def _target(game: Game, square: int, player: int) -> tuple[str, str]:
    state, tables, side = game.record, tables_of(game.rules), game.record["to_move"]
    if in_zone(tables, side, square, names.FAR_GOAL):
        reaches_out = game.rules.intercept or state["restart"] == names.PENALTY
        clear = judge_shot(state, tables, 1 - side, state["ball"], square, state["in_air"], reaches_out) == CLEAR
        return ("sure", "On target, out of the keeper's reach") if clear else ("goal", "On target: the keeper may save")
    if in_zone(tables, side, square, names.BORDER):
        deflected = is_deflection(state, tables, state["ball"], square)
        return ("plain", "Out, off an opponent") if deflected else ("risky", "Out of play")
    if player == names.NOBODY:
        return "plain", "Into space"
    if side_of(player) != side:
        return "risky", f"Straight to {player_name(player)}"
    if offside_players(state, tables, side) >> player & 1:
        return "risky", f"{capital(player_name(player))} is offside"
    return "player", f"To {player_name(player)}"
