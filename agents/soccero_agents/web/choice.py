"""A person's decision in the making. He may pick a player, see where he can go, and think again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from soccero_agents.web.frames import Data
from soccero_agents.web.hints import button_action, buttons, meaning
from soccero_agents.web.naming import named
from soccero_agents.web.odds import action_at
from soccero_agents.web.prompts import prompt
from soccero_agents.web.refusals import CARRIED_ENOUGH, why_not_button, why_not_square
from soccero_gym import Game
from soccero_gym.engine.board import distance
from soccero_gym.engine.players import count_at
from soccero_gym.engine.running import runner_has_ball
from soccero_gym.render.moves import route_to
from soccero_gym.render.scene import DEFAULT_NAMES, legal_squares
from soccero_gym.rules.compile import tables_of

BACK = "BACK"  # a button of ours, which puts the picked player down again
PICKING = ("select", "lift")
KINDS = ("sure", "goal", "ball", "player", "plain", "risky")  # of lit squares, in the order in which a key visits them
# A button's place and key. Nothing that rolls dice or ends a turn comes up where a roll has just been pressed.
PLACES = {"ONE": 1, "TWO": 2, "SHOOT": 3, "HANDS": 4, BACK: 1, "LEAVE": 2, "KICK": 3, "HEAD": 3, "DONE": 4}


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
        heading, advice = prompt(self.preview, self.picked is not None)
        squares = [square for square in legal_squares(self.preview) if square != self.picked]
        targets = [self._target(square, names) for square in sorted(squares, key=self._remoteness)]
        return {
            "heading": named(heading, names),
            "advice": CARRIED_ENOUGH if self.must_leave else named(advice, names),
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
        return {"square": square, "kind": kind, "words": named(words, names), "way": way, "commits": commits}
