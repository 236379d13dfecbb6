"""A person's decision in the making. He may pick a player, see where he can go, and think again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from soccero_agents.analysis.sentences import named
from soccero_agents.web.frames import Data, restart_name, tie_rule
from soccero_agents.web.hints import INTO_SPACE, action_at, button_action, buttons, goal_squares, meaning
from soccero_agents.web.refusals import CARRIED_ENOUGH, why_not_button, why_not_square
from soccero_gym import Game
from soccero_gym.engine import names
from soccero_gym.engine.board import distance
from soccero_gym.engine.free_moves import forbidden_zones, free_moves_left, must_keep_distance, next_to_place
from soccero_gym.engine.players import count_at, holds_ball
from soccero_gym.engine.running import runner_has_ball
from soccero_gym.render.moves import route_to
from soccero_gym.render.scene import DEFAULT_NAMES, legal_squares
from soccero_gym.render.words import SIDES, capital, counted, player_name
from soccero_gym.rules.compile import tables_of

BACK = "BACK"  # a button of ours, which puts the picked player down again
PICKING = ("select", "lift")
KINDS = ("sure", "goal", "ball", "player", "plain", "risky")  # of lit squares, in the order in which a key visits them
# A button's place and key. Nothing that rolls dice or ends a turn comes up where a roll has just been pressed.
PLACES = {"ONE": 1, "TWO": 2, "SHOOT": 3, "HANDS": 4, BACK: 1, "LEAVE": 2, "KICK": 3, "HEAD": 3, "DONE": 4}
WARN_OF_TIME_WASTING = 4  # turns ahead


class RefusedError(Exception):
    """A click that the rules forbid. The message says which rule."""


@dataclass(frozen=True)
class Choice:
    """Picking a player and leaving the ball roll no dice, so they are held back until he is given a square."""

    game: Game
    picked: int | None = None  # his square
    leaves_ball: bool = False
    must_leave: bool = False

    @property
    def held_back(self) -> list[int]:
        if self.picked is None:
            return []
        return [action_at(self.game, self.picked), *([button_action(self.game, "LEAVE")] * self.leaves_ball)]

    @cached_property
    def preview(self) -> Game:
        game = self.game.clone()
        for action in self.held_back:
            game.step(action)
        return game

    def click_square(self, square: int) -> Self | list[int]:
        """The choice as it now stands or, once it is made, the actions to play."""
        picking = self.game.phase in PICKING
        if square == self.picked:
            return self
        if picking and square in legal_squares(self.game):
            choice = type(self)(self.game, square)
            stuck = choice.preview.legal_actions() == [button_action(self.game, "LEAVE")]
            return replace(choice, leaves_ball=stuck, must_leave=stuck)
        if square in legal_squares(self.preview):
            return [*self.held_back, action_at(self.game, square)]
        teammate = picking and count_at(self.game.record, self.game.record["to_move"], square)
        raise RefusedError(why_not_square(self.game if teammate else self.preview, square))

    def click_button(self, button: str) -> Self | list[int]:
        if button == BACK:
            return type(self)(self.game)
        if (action := button_action(self.game, button)) in self.game.legal_actions():
            return [action]
        if button == "LEAVE" and action in self.preview.legal_actions():
            return replace(self, leaves_ball=True)
        raise RefusedError(why_not_button(self.game, button))

    def to_data(self, names: Sequence[str] = DEFAULT_NAMES) -> Data:
        heading, advice = prompt(self.preview)
        squares = [square for square in legal_squares(self.preview) if square != self.picked]
        targets = [self._target(square, names) for square in sorted(squares, key=self._remoteness)]
        return {
            "heading": named(heading, names),
            "advice": named(advice, names),
            "warning": CARRIED_ENOUGH if self.must_leave else warning(self.preview, self.picked is not None),
            "picked": self.picked,
            "buttons": self._buttons(),
            "targets": sorted(targets, key=lambda target: KINDS.index(target["kind"])),
        }

    def _buttons(self) -> list[Data]:
        legal = {*self.game.legal_actions(), *self.preview.legal_actions()}
        offered: list[Data] = []
        for name, (label, hint) in (buttons(self.game) | buttons(self.preview)).items():
            action = button_action(self.game, name)
            offered.append({"name": name, "label": label, "hint": hint, "allowed": action in legal})
            if name == "DONE" and self.game.phase == "select":
                offered[-1]["question"] = f"End the turn, and {hint}?"
            elif name == "DONE" and self.game.phase == "lift" and len(self.game.outcomes(action)) > 1:
                offered[-1]["question"] = "End the free moves? The dice are rolled at once."
        if self.picked is not None:
            offered.append({"name": BACK, "label": "Think again", "hint": "pick another", "allowed": True})
        return [button | {"place": PLACES[button["name"]]} for button in offered]

    def _remoteness(self, square: int) -> int:
        """How far the square is from the ball or, when the ball is to go there, from the goal line ahead."""
        state, tables = self.preview.record, tables_of(self.game.rules)
        if self.preview.phase in ("aim", "spot") or (self.preview.phase == "run" and runner_has_ball(state)):
            return -int(tables.y[action_at(self.game, square)])
        return distance(tables, state["ball"], square)

    def _target(self, square: int, names: Sequence[str]) -> Data:
        game, (kind, words) = self.preview, meaning(self.preview, square)
        way = route_to(game, square) if game.phase == "aim" else (self.picked, square) if self.picked else ()
        commits = game.phase not in PICKING
        target = {"square": square, "kind": kind, "words": named(words, names), "way": way, "commits": commits}
        if kind == "risky":
            return target | {"question": f"{target['words']}. Play it all the same?"}
        if words.endswith(INTO_SPACE):
            return target | {"question": f"{INTO_SPACE}, where either side may take it. Play it?"}
        return target | ({"question": "He leaves the ball behind. Run all the same?"} if self.must_leave else {})


def warning(game: Game, picked: bool) -> str:
    """What the side to move must know before its next press, and the heading does not say."""
    state = game.record
    if game.phase == "place":
        left = free_moves_left(state, tables_of(game.rules))
        count = f"With this one, {left} free moves are left." if left > 1 else "It is your last free move." * bool(left)
        return count if picked else f"He has to move, because {_why_moved(game)}. {count}".strip()
    left = game.rules.possession_turns - int(state["possession_count"])
    if game.phase in ("declare", "select", "run") and holds_ball(state, state["to_move"]) and not state["restart"]:
        return f"Time-wasting is whistled in {counted(left, 'turn')}." * (left <= WARN_OF_TIME_WASTING)
    return ""


def prompt(game: Game) -> tuple[str, str]:
    """A heading and a line of help, for the side to move."""
    state, restart = game.record, restart_name(game)
    points = counted(int(state["points"]), "point")
    if game.phase == "select":
        may_pass = button_action(game, "KICK") in game.legal_actions()
        heading = f"{points}: {'pass, or ' if may_pass else ''}pick a player"
        advice = "Click a ringed player to see where he can run. A square costs a point, and players can share them."
    elif game.phase == "run":
        heading, advice = f"{points}: run with {player_name(state['runner'])}", _running(game)
    elif game.phase == "place":
        heading = f"place {player_name(next_to_place(state, tables_of(game.rules)))}"
        advice = "Click any lit square, however far."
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
        return "you have the ball", "Roll, then spend the points on one pass or on runs. Only a shot scores."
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


def _why_moved(game: Game) -> str:
    state, tables = game.record, tables_of(game.rules)
    if forbidden_zones(state, tables, player := next_to_place(state, tables)):
        return "the penalty area has to be cleared"
    return "defenders have to stand back from the ball" if must_keep_distance(state, player) else "the taker needs room"
