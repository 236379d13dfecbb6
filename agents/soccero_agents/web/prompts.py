"""What a person is asked to do, and why, in football words."""

from soccero_agents.web.hints import button_action
from soccero_agents.web.odds import goal_squares
from soccero_agents.web.story import restart_name, tie_rule
from soccero_gym import Game
from soccero_gym.engine import names
from soccero_gym.engine.free_moves import forbidden_zones, free_moves_left, must_keep_distance, next_to_place
from soccero_gym.engine.players import holds_ball
from soccero_gym.engine.running import runner_has_ball
from soccero_gym.render.scene import legal_squares
from soccero_gym.render.words import SIDES, capital, counted, player_name
from soccero_gym.rules.compile import tables_of

WARN_OF_TIME_WASTING = 4  # turns ahead


def prompt(game: Game, picked: bool = False) -> tuple[str, str]:
    """A heading and a line of help, for the side to move. `picked` says that it has itself just picked a player."""
    state, restart = game.record, restart_name(game)
    points = counted(int(state["points"]), "point")
    if game.phase == "select":
        may_pass = button_action(game, "KICK") in game.legal_actions()
        heading = f"{points}: {'pass, or ' if may_pass else ''}pick a player"
        advice = "Click a ringed player to see where he can run. A square costs a point, and players can share them."
    elif game.phase == "run":
        heading, advice = f"{points}: run with {player_name(state['runner'])}", _running(game)
    elif game.phase == "place":
        heading, advice = _placing(game, picked)
    elif game.phase == "header":
        heading, advice = "head it on?", "The ball drops onto his head. A header flies over everyone, and can score."
    elif game.phase == "taker":
        heading, advice = "pick the taker", "Click any of your players. He goes straight to the ball."
    else:
        heading, advice = {"declare": _declaring, "aim": _aiming, "spot": _spotting, "lift": _lifting}[game.phase](game)
    return capital(f"{restart}: {heading}" if restart else heading), advice


def _declaring(game: Game) -> tuple[str, str]:
    state, side = game.record, game.record["to_move"]
    if state["restart"] == names.PENALTY:
        return "shoot", "Roll for the shot, and then pick your spot."
    if state["restart"]:
        done = "" if state["restart"] == names.KICK_OFF else "The free moves are over. "
        return "roll for the kick", f"{done}The dice say how far the ball goes. The taker may not touch it next."
    if holds_ball(state, side):
        left = game.rules.possession_turns - int(state["possession_count"])
        hurry = f"Time-wasting is whistled in {counted(left, 'turn')}."
        warning = hurry if left <= WARN_OF_TIME_WASTING else "Only a shot scores."
        return "you have the ball", f"Roll, then spend the points on one pass or on runs. {warning}"
    if holds_ball(state, 1 - side):
        return "win the ball back", "To tackle, roll one die and run straight at the holder. Two dice take you further."
    return "the ball is loose", "Roll, then end a run on the ball to take it."


def _running(game: Game) -> str:
    state = game.record
    if state["left_ball"]:
        return "He will leave the ball behind. Click a lit square, or another player."
    if runner_has_ball(state):
        return "He takes the ball with him. Click a lit square, or another player."
    if state["ball"] not in legal_squares(game):
        return "Click a lit square, or another player."
    if holds_ball(state, 1 - state["to_move"]):
        return f"Click the ball to tackle: the higher die wins it, and {tie_rule(game.rules)}."
    return "Click the ball to take it, or any other lit square."


def _aiming(game: Game) -> tuple[str, str]:
    state, reach = game.record, counted(int(game.record["points"]), "square")
    kicked = state["roll"] not in (names.HEADED_BALL, names.THROWN_BALL)
    bend = "lets it bend once" if state["may_bend"] else "keeps it straight"
    path = f"The bend die {bend}" if kicked else "It goes straight"
    if goal_squares(game):
        return "pick your spot", "Click a lit square in the goal. A star means that the keeper cannot reach it."
    if state["roll"] == names.ANNOUNCED_SHOT:
        return "the shot is off target", f"{path}, and no open route of {reach} finds the goal. Click where it ends."
    flight = "flies over players" if state["in_air"] else "stays on the ground"
    return f"play it {reach}", f"{path}, and it {flight}. It can stop sooner at a player. Click a lit square."


def _spotting(game: Game) -> tuple[str, str]:
    if game.record["restart"] == names.CORNER:
        return "choose their flag", "Your keeper stands in the middle, so you say from which lit corner they take it."
    return "place the ball", "Click the square of your goal area from which your keeper takes it."


def _lifting(game: Game) -> tuple[str, str]:
    state, left = game.record, free_moves_left(game.record, tables_of(game.rules))
    other = SIDES[1 - state["to_move"]]
    share = (
        f"Then {other} moves as many."
        if state["to_move"] == state["turn_side"]
        else f"You get as many as {other} made, or one."
    )
    return f"{counted(left, 'free move')} left", f"Click a ringed player to move him anywhere, or say Ready. {share}"


def _placing(game: Game, picked: bool) -> tuple[str, str]:
    state, tables = game.record, tables_of(game.rules)
    player, left = next_to_place(state, tables), free_moves_left(state, tables)
    count = f"With this one, {left} free moves are left." if left > 1 else "It is your last free move." if left else ""
    if picked:
        return f"place {player_name(player)}", f"Click any lit square, however far. {count}"
    if forbidden_zones(state, tables, player):
        rule = "the penalty area has to be cleared"
    elif must_keep_distance(state, player):
        rule = "defenders have to stand back from the ball"
    else:
        rule = "the taker needs room"
    return f"place {player_name(player)}", f"He has to move, because {rule}. Click a lit square. {count}".strip()
