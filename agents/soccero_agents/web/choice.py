"""A person's decision in the making. He may pick a player, see where he can go, and think again."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from soccero_agents.web.frames import Data
from soccero_agents.web.prompts import button_action, buttons, meaning, prompt
from soccero_agents.web.refusals import CARRIED_ENOUGH, why_not_button, why_not_square
from soccero_gym import Game
from soccero_gym.engine.board import in_frame
from soccero_gym.engine.players import count_at
from soccero_gym.render.moves import route_to
from soccero_gym.render.scene import legal_squares
from soccero_gym.rules.compile import tables_of

BACK = "BACK"  # a button of ours, which puts the picked player down again


class RefusedError(Exception):
    """A click that the rules forbid. The message says which rule."""


@dataclass(frozen=True)
class Choice:
    """Picking a player and leaving the ball roll no dice, so they are held back until he is given a square."""

    game: Game
    picked: int | None = None  # his square
    leaves_ball: bool = False
    must_leave: bool = False

    def _action(self, square: int) -> int:
        return in_frame(tables_of(self.game.rules), self.game.record["to_move"], square)

    @property
    def held_back(self) -> list[int]:
        if self.picked is None:
            return []
        return [self._action(self.picked), *([button_action(self.game, "LEAVE")] * self.leaves_ball)]

    @cached_property
    def preview(self) -> Game:
        game = self.game.clone()
        for action in self.held_back:
            game.step(action)
        return game

    def click_square(self, square: int) -> Self | list[int]:
        """The choice as it now stands or, once it is made, the actions to play."""
        picking = self.game.phase in ("select", "lift")
        if square == self.picked:
            return self
        if picking and square in legal_squares(self.game):
            choice = type(self)(self.game, square)
            stuck = choice.preview.legal_actions() == [button_action(self.game, "LEAVE")]
            return replace(choice, leaves_ball=stuck, must_leave=stuck)
        if square in legal_squares(self.preview):
            return [*self.held_back, self._action(square)]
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

    def to_data(self) -> Data:
        heading, advice = prompt(self.preview)
        if self.must_leave:
            advice = CARRIED_ENOUGH
        legal, offered = {*self.game.legal_actions(), *self.preview.legal_actions()}, []
        for name, (label, hint) in (buttons(self.game) | buttons(self.preview)).items():
            allowed = button_action(self.game, name) in legal
            offered.append({"name": name, "label": label, "hint": hint, "allowed": allowed})
        if self.picked is not None:
            offered.append({"name": BACK, "label": "Think again", "hint": "pick another", "allowed": True})
        targets = [self._target(square) for square in legal_squares(self.preview) if square != self.picked]
        return {"heading": heading, "advice": advice, "picked": self.picked, "buttons": offered, "targets": targets}

    def _target(self, square: int) -> Data:
        game, (kind, words) = self.preview, meaning(self.preview, square)
        way = route_to(game, square) if game.phase == "aim" else (self.picked, square) if self.picked else ()
        return {"square": square, "kind": kind, "words": words, "way": way}
