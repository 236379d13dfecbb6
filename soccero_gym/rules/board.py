"""The board and the formations, and the checks that keep a match on them from getting stuck."""

import zlib
from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from soccero_gym.compiling import Array
from soccero_gym.engine import names
from soccero_gym.errors import listed
from soccero_gym.files import Model, Whole

MAX_SIDE = 100
MAX_WIDTH = 48  # trained managers keep a row of the board, and a shot's width beyond it, in 63 bits

Length = Annotated[Whole, Field(ge=1, le=MAX_SIDE)]
Extent = Annotated[Whole, Field(ge=0, le=MAX_SIDE)]
TeamSize = Annotated[Whole, Field(ge=2, le=names.MAX_TEAM)]
Formation = Annotated[tuple[tuple[Whole, Whole], ...], Field(max_length=names.MAX_TEAM)]

_FORMATION = ((9, 1), (3, 5), (7, 5), (11, 5), (15, 5), (3, 9), (7, 9), (11, 9), (15, 9), (7, 11), (11, 11))
_LINE_UPS = {"home_formation", "away_formation", "fewest_players"}


class Board(Model):
    """Sizes are in squares. The goal, the areas and the arc are centred, and the same at both ends.

    Args:
        pitch_width: Without the border, as is `pitch_length`.
        goal_width: The areas and the arc have a width and a depth too.
        mark_row: The penalty mark's `y`.
        shot_range: How far from the goal a shot may be announced.
        players: A side, keeper included.
        fewest_players: Nobody is sent off from a side of this size.
        home_formation: `(x, y)` by shirt, in the side's own frame, as is `away_formation`. `formation` sets both.

    Example:
        >>> Board(goal_width=7).square(9, 13)
        256
    """

    pitch_width: Annotated[Whole, Field(ge=1, le=MAX_WIDTH)] = 17
    pitch_length: Length = 25
    goal_width: Length = 5
    goal_area_width: Length = 7
    goal_area_depth: Length = 1
    penalty_area_width: Length = 11
    penalty_area_depth: Length = 4
    mark_row: Length = 2
    arc_width: Extent = 3
    arc_depth: Extent = 1
    shot_range: Length = 12
    players: TeamSize = 11
    fewest_players: TeamSize = 7
    home_formation: Formation = _FORMATION  # (x, y) by shirt, in the side's own frame
    away_formation: Formation = _FORMATION

    @classmethod
    def shorthands(cls) -> tuple[str, ...]:
        return ("formation",)

    @model_validator(mode="before")
    @classmethod
    def _share_formation(cls, data: Any) -> Any:
        if not isinstance(data, Mapping) or "formation" not in data:
            return data
        if "home_formation" in data or "away_formation" in data:
            raise ValueError("give either formation, for both sides, or home_formation and away_formation")
        data = dict(data)
        squares = listed(data.pop("formation"), 1000)  # both sides read it, so it must not be an iterator
        if isinstance(squares, list):
            squares = [listed(square, 1000) for square in squares]
        data["home_formation"] = data["away_formation"] = squares
        return data

    @property
    def width(self) -> int:
        """Columns, border included."""
        return self.pitch_width + 2

    @property
    def height(self) -> int:
        """Rows, border included."""
        return self.pitch_length + 2

    @property
    def squares(self) -> int:
        """How many there are, border included."""
        return self.width * self.height

    @property
    def actions(self) -> int:
        """How many there are: the squares, and then the buttons."""
        return self.squares + len(names.BUTTONS)

    @property
    def centre(self) -> tuple[int, int]:
        """In the frame of the side that kicks off. Where a size is even, the lower of the two middle lines."""
        return (self.width - 1) // 2, (self.height - 1) // 2

    def square(self, x: int, y: int) -> int:
        """The number of the square in that column and row, which is also its action."""
        return self.width * y + x

    def coordinates(self, square: int) -> tuple[int, int]:
        """A square's `(x, y)`."""
        return square % self.width, square // self.width

    def differences(self, other: "Board") -> list[str]:
        """The sizes that differ. Formations do not count: a manager can play from any."""
        keys = [key for key in Board.model_fields if key not in _LINE_UPS]
        return [key for key in keys if getattr(self, key) != getattr(other, key)]

    def checksum(self) -> int:
        """Of the sizes, from 1 to 32,767."""
        sizes = [getattr(self, key) for key in Board.model_fields if key not in _LINE_UPS]
        return 1 + zlib.crc32(bytes(sizes)) % 32_767

    def centred(self, width: int, first_row: int, last_row: int) -> Array:
        """A rectangle about the middle column, as booleans by y and x."""
        inside = np.zeros((self.height, self.width), bool)
        margin = (self.width - width) // 2
        inside[first_row : last_row + 1, margin : margin + width] = True
        return inside

    def zones(self) -> Array:
        """The engine's zone flags, by y and x in a side's own frame."""
        goal = self.centred(self.goal_width, 0, 0)
        goal_area = self.centred(self.goal_area_width, 1, self.goal_area_depth)
        penalty_area = self.centred(self.penalty_area_width, 1, self.penalty_area_depth)
        arc = self.centred(self.arc_width, self.penalty_area_depth + 1, self.penalty_area_depth + self.arc_depth)
        box = penalty_area | arc | self.centred(self.width, 0, self.mark_row)
        in_range = self.centred(min(self.width, self.goal_width + 2 * self.shot_range), 0, self.shot_range)
        zones = names.BORDER * ~self.centred(self.pitch_width, 1, self.pitch_length)
        for area, own, far in (
            (goal, names.OWN_GOAL, names.FAR_GOAL),
            (goal_area, names.OWN_GOAL_AREA, names.FAR_GOAL_AREA),
            (penalty_area, names.OWN_PENALTY_AREA, names.FAR_PENALTY_AREA),
            (box, names.OWN_BOX, names.FAR_BOX),
            (in_range, 0, names.SHOOTING_RANGE),
        ):
            zones = zones | own * area | far * area[::-1]
        return np.asarray(zones, np.int16)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_markings()
        self._check_formation("home_formation", self.home_formation)
        self._check_formation("away_formation", self.away_formation)
        self._check_room()
        return self

    def _check_markings(self) -> None:
        if self.squares > names.MAX_SQUARES:
            raise ValueError(f"{self.squares:,} squares with the border, and the limit is {names.MAX_SQUARES:,}")
        for key in ("goal_width", "goal_area_width", "penalty_area_width", "arc_width"):
            if (width := getattr(self, key)) > self.pitch_width:
                raise ValueError(f"{key} {width} is more than pitch_width {self.pitch_width}")
            if width and (self.pitch_width - width) % 2:
                raise ValueError(f"{key} {width} cannot be centred on pitch_width {self.pitch_width}: one is odd")
        if self.goal_area_width > min(self.penalty_area_width, self.pitch_width - 2):
            raise ValueError("goal_area_width must fit in penalty_area_width, and leave the corners to field players")
        if not self.goal_area_depth < self.mark_row <= self.penalty_area_depth:
            raise ValueError("mark_row must be beyond goal_area_depth and within penalty_area_depth")
        if self.penalty_area_depth + self.arc_depth >= self.centre[1]:
            raise ValueError("penalty_area_depth and arc_depth must end before the row of the centre")

    def _check_formation(self, key: str, formation: Formation) -> None:
        if len(formation) != self.players:
            raise ValueError(f"{key} has {len(formation)} squares, but players is {self.players}")
        zones = self.zones()
        for shirt, (x, y) in enumerate(formation):
            place = f"{key}: shirt {shirt} at ({x}, {y})"
            if not (1 <= x <= self.pitch_width and 1 <= y <= self.pitch_length // 2):
                raise ValueError(f"{place} is outside his half: x 1-{self.pitch_width}, y 1-{self.pitch_length // 2}")
            if (x, y) == self.centre:
                raise ValueError(f"{place} is on the centre, which the taker of a kick-off needs")
            if (x, y) in formation[:shirt]:
                raise ValueError(f"{place} shares his square with shirt {formation.index((x, y))}")
            if shirt and zones[y, x] & names.OWN_GOAL_AREA:
                raise ValueError(f"{place} is in the goal area, which only the keeper, shirt 0, may enter")

    def _check_room(self) -> None:
        """A player who is put back needs a square, wherever the others stand.

        Each teammate rules out five squares at most, each opponent one, and a free kick eight more.
        """
        needed = 5 * (self.players - 1) + self.players + 1
        zones = self.zones()
        for restart, forbidden, around in (
            ("goal kick", names.OWN_PENALTY_AREA | names.FAR_PENALTY_AREA, 0),
            ("penalty", names.OWN_GOAL_AREA | names.FAR_BOX, 0),
            ("free kick", names.OWN_GOAL_AREA | names.FAR_PENALTY_AREA, 8),
        ):
            room = int(np.sum(zones & (names.BORDER | forbidden) == 0)) - around
            if room < needed:
                raise ValueError(
                    f"a {restart} could leave a player with nowhere to stand: it leaves {room} squares, "
                    f"and {self.players} players a side need {needed}"
                )
