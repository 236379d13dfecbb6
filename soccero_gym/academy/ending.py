"""A scenario's end condition, as its file gives it. `envs/ending.py` judges it."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from soccero_gym.compiling import Array
from soccero_gym.envs.ending import AIMS, ENDING
from soccero_gym.files import AnyCase, Model, Switch
from soccero_gym.rules.settings import Count, Turns


class End(Model):
    """The table `[end]` of a scenario file."""

    success: Annotated[Literal["goal", "ball", "win", "win_or_draw"], AnyCase]
    turns: Turns  # to full time, counting both sides'
    keep_ball: Switch = False  # losing the ball is failure
    headers: Count = 0  # a goal is success only after this many headers in its turn

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.headers and self.success != "goal":
            raise ValueError('headers needs success = "goal"')
        if self.keep_ball and self.success == "ball":
            raise ValueError('keep_ball cannot go with success = "ball", which starts without it')
        return self

    def record(self) -> Array:
        """An array of one `Ending`."""
        ending = np.zeros(1, ENDING)
        ending["aim"], ending["keep_ball"], ending["headers"] = AIMS.index(self.success), self.keep_ball, self.headers
        return ending
