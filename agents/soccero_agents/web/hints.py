"""What each button and lit square would do, in football words.

Each chance is summed from `Game.outcomes`, so none can disagree with the rules.
"""

from collections.abc import Callable

import numpy as np

from soccero_agents.analysis.odds import percent, scoring_chances
from soccero_gym import Game, Games
from soccero_gym.engine import names
from soccero_gym.engine.board import distance, in_frame, in_zone
from soccero_gym.engine.names import FAR_GOAL
from soccero_gym.engine.players import holds_ball, is_empty, player_at
from soccero_gym.render.moves import KEEPERS_ATTEMPTS
from soccero_gym.render.scene import legal_squares
from soccero_gym.render.words import capital, counted, player_name
from soccero_gym.rules.compile import tables_of

INTO_SPACE = "Into space"


def button_action(game: Game, button: str) -> int:
    return game.rules.board.squares + names.BUTTONS.index(button)


def buttons(game: Game) -> dict[str, tuple[str, str]]:
    """The label and hint of each button worth showing. Shoot and Pass are there for the holder even if forbidden."""
    state, legal = game.record, game.legal_actions()
    in_open_play = holds_ball(state, state["to_move"]) and not state["restart"]
    shown = {name: _button(game, name) for name in names.BUTTONS if button_action(game, name) in legal}
    tempting = {"declare": {"SHOOT": ("Shoot", "too far out")}, "select": {"KICK": ("Pass", "not after a run")}}
    return (tempting.get(game.phase, {}) if in_open_play else {}) | shown


def _button(game: Game, name: str) -> tuple[str, str]:
    state, action = game.record, button_action(game, name)
    if name == "SHOOT":
        chance = goal_chance(game, action)
        return "Shoot", f"scores {percent(chance)}" if chance else "cannot score"
    if name == "HEAD" or (name in ("ONE", "TWO") and state["restart"]):
        label = {"ONE": "Short kick", "TWO": "Long kick", "HEAD": "Head it on"}[name]
        chance = goal_chance(game, action)
        return label, f"scores {percent(chance)}" if chance else "two dice" if name == "TWO" else "one die"
    if name == "ONE":
        reach = chance_of(game, action, can_tackle) if holds_ball(state, 1 - state["to_move"]) else 0
        return "Roll one die", f"in tackle range {percent(reach)}" if reach else "1 to 6 points"
    if name == "KICK":
        bends = chance_of(game, action, lambda child: bool(child.record["may_bend"]))
        return "Pass", f"{counted(int(state['points']), 'square')}, bends {percent(bends)}"
    done = {"lift": ("Ready", "no more moves"), "header": ("Bring it down", "keep the ball")}
    return {
        "TWO": ("Roll two dice", "2 to 12 points"),
        "HANDS": ("Pick it up", "and kick it out"),
        "LEAVE": ("Leave the ball", "run without it"),
        "DONE": done.get(game.phase, ("End turn", f"drop {counted(int(state['points']), 'point')}")),
    }[name]


def meaning(game: Game, square: int) -> tuple[str, str]:
    """Of a legal square: its kind (plain, player, ball, goal, sure or risky), and a few words."""
    state = game.record
    player = names.NOBODY if is_empty(state, square) else player_at(state, square)
    if game.phase == "aim":
        return _target(game, square, player)
    if game.phase != "run":
        return ("plain", "Place here") if player == names.NOBODY else ("player", capital(player_name(player)))
    if square != state["ball"]:
        length = distance(tables_of(game.rules), state["square"][state["runner"]], square)
        last = ", which ends the turn" if length == state["points"] else ""
        if last and state["possession_count"] + 1 >= game.rules.possession_turns and _wastes_time(game, square):
            return "risky", "This run ends the turn, and time-wasting is whistled"
        return "plain", f"Run here for {counted(length, 'point')}{last}"
    chances = event_chances(game, action_at(game, square))
    if "tackle" in chances:
        foul = f", a foul {percent(chances['foul'])}" if "foul" in chances else ""
        return "ball", f"Tackle {player_name(player)}: wins the ball {percent(chances.get('tackle_won', 0))}{foul}"
    if chances.keys() & {"offside", "second_touch"}:
        return "risky", "He is flagged: taking the ball concedes a free kick"
    return "ball", "Take the ball"


def _wastes_time(game: Game, square: int) -> bool:
    return "time_wasting" in event_chances(game, action_at(game, square))


def _target(game: Game, square: int, player: int) -> tuple[str, str]:
    chances, side = event_chances(game, action_at(game, square)), game.record["to_move"]
    if in_zone(tables_of(game.rules), side, square, names.FAR_GOAL):
        scores = f"scores {percent(chances.get('goal', 0))}"
        if chances.keys() & KEEPERS_ATTEMPTS:
            return "goal", f"On target, but the keeper may save: {scores}"
        return "sure", f"On target, out of the keeper's reach: {scores}"
    if "out" in chances:
        return ("plain", "Out, off an opponent") if "deflection" in chances else ("risky", "Out of play")
    if "offside" in chances:
        return "risky", f"{capital(player_name(player))} is offside"
    if "interception" in chances:
        return "risky", f"Straight to {player_name(player)}"
    if "time_wasting" in chances:
        return "risky", "This ends the turn, and time-wasting is whistled"
    if "keeper_collects" in chances:
        ours = in_zone(tables_of(game.rules), side, square, names.OWN_GOAL_AREA)
        return ("plain", "Back to the keeper") if ours else ("risky", "Into the goal area, where the keeper collects")
    return ("plain", INTO_SPACE) if player == names.NOBODY else ("player", f"To {player_name(player)}")


def action_at(game: Game, square: int) -> int:
    return in_frame(tables_of(game.rules), game.record["to_move"], square)


def outcomes(game: Game, action: int) -> list[tuple[float, Game]]:
    """As if the half went on, since its end makes one position of a tackle won and a tackle lost."""
    turn = int(game.record["turn"])
    if turn + 1 >= game.rules.turns_per_half:
        rules = game.rules.replace(turns_per_half=max(2, game.rules.turns_per_half))
        game = Game.from_position(rules, {**game.position(), **game.memory(), "turn": 0}, seed=0)
    return game.outcomes(action)


def chance_of(game: Game, action: int, holds: Callable[[Game], bool]) -> float:
    return sum(chance for chance, child in outcomes(game, action) if holds(child))


def event_chances(game: Game, action: int) -> dict[str, float]:
    """Of each event that the action can lead to."""
    chances: dict[str, float] = {}
    for chance, child in outcomes(game, action):
        for event in child.last_events:
            chances[event] = chances.get(event, 0) + chance
    return chances


def goal_squares(game: Game) -> list[int]:
    """The legal ones."""
    tables, side = tables_of(game.rules), game.record["to_move"]
    return [square for square in legal_squares(game) if in_zone(tables, side, square, FAR_GOAL)]


def goal_chance(game: Game, action: int) -> float:
    """That the roll for a shot, a kick or a header ends in a goal, if the ball is then aimed at the best spot."""
    return float(scoring_chances(Games([game]), np.array([action]))[0])


def can_tackle(game: Game) -> bool:
    """Whether some player, in phase `select`, can run at the holder."""
    ball = action_at(game, game.record["ball"])
    picks = (action_at(game, square) for square in legal_squares(game))
    return any(picked.action_mask()[ball] for pick in picks for _, picked in game.outcomes(pick))
