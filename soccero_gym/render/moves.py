"""One move as a spectator saw it: who acted, where the ball went, and what each die was for."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from soccero_gym.engine import names
from soccero_gym.engine.board import in_frame, in_line, in_zone, step_towards
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.players import player_at
from soccero_gym.engine.routes import judge_route, keeper_reaches_out
from soccero_gym.game import Game
from soccero_gym.rules.compile import tables_of

OFFENCES = frozenset({"hand_ball", "carrying", "position"})
PLAYS = frozenset({"kick", "header", "throw"})
KEEPERS_ATTEMPTS = frozenset({"keeper_beaten", "keeper_tips", "keeper_holds"})


class Roll(NamedTuple):
    """Dice that were rolled for one purpose."""

    label: str
    faces: tuple[int, ...]


def play(game: Game, number: int) -> None:
    """Make any move: a legal action, an illegal one for the referee to punish, or SANDGLASS."""
    if number == SANDGLASS:
        game.timeout()
    elif 0 <= number < game.rules.board.actions and not game.action_mask()[number]:
        game.infringe(number)
    else:
        game.step(number)


def route_to(game: Game, target: int) -> tuple[int, ...]:
    """The ball's square, the square where it bends, if it does, and the target. Of two routes, the better."""
    state, tables, ball = game.record, tables_of(game.rules), int(game.record["ball"])
    if in_line(tables, ball, target):
        return ball, target
    defence, reaches_out = 1 - state["to_move"], keeper_reaches_out(state, tables)
    start, end = max(
        ((ball, target), (target, ball)),
        key=lambda way: judge_route(state, tables, defence, way[0], way[1], state["in_air"], reaches_out),
    )
    diagonals = min(abs(tables.x[start] - tables.x[end]), abs(tables.y[start] - tables.y[end]))
    return ball, start + int(diagonals) * step_towards(tables, start, end), target


class Move:
    """What `number` does to `before`, which is left as it is. Squares are in the board's frame."""

    def __init__(self, before: Game, number: int) -> None:
        self.before, self.number, self.after = before, number, before.clone()
        play(self.after, number)
        self.tables = tables_of(before.rules)
        self.side = int(before.record["to_move"])
        self.origin = int(before.record["ball"])
        self.events = frozenset(self.after.last_events)

    @cached_property
    def action(self) -> int | None:
        """The legal action that was played, by the manager or for him."""
        if self.events & OFFENCES:
            return None
        if "timeout" not in self.events:
            return self.number
        if self.before.record["restart"] == names.OPEN_PLAY:
            return None
        return self.before.legal_actions()[-1 if self.before.phase == "lift" else 0]

    @property
    def button(self) -> str | None:
        index = -1 if self.action is None else self.action - self.before.rules.board.squares
        return names.BUTTONS[index] if index >= 0 else None

    @cached_property
    def square(self) -> int:
        """The square that the action named, or NOWHERE."""
        if self.action is None or self.button:
            return names.NOWHERE
        return in_frame(self.tables, self.side, self.action)

    @cached_property
    def holder(self) -> int:
        """The player on the ball before the move, or NOBODY."""
        return self.stood_on(self.origin)

    def stood_on(self, square: int) -> int:
        return names.NOBODY if square < 0 else player_at(self.before.record, square)

    @cached_property
    def run(self) -> tuple[int, int] | None:
        """From where to where a player ran, or went in for a tackle."""
        if not self.events & {"run", "tackle"}:
            return None
        start = int(self.before.record["square"][self.before.record["runner"]])
        short = step_towards(self.tables, start, self.square) if "tackle" in self.events else 0
        return start, self.square - short

    @cached_property
    def route(self) -> tuple[int, ...]:
        return route_to(self.before, self.square) if self.events & PLAYS else ()

    @cached_property
    def scorer(self) -> int | None:
        """The side that scored."""
        return int(self.after.score[1] > self.before.score[1]) if "goal" in self.events else None

    @property
    def charted_penalty(self) -> bool:
        """Whether a penalty was settled by the chart, with no target chosen."""
        return "shot" in self.events and not self.events & PLAYS

    @property
    def penalty_side(self) -> int:
        """The side that won a penalty, or took one, in this move."""
        if "penalty" not in self.events:
            return int(self.before.record["turn_side"])
        if "tackle" in self.events:
            return int(in_zone(self.tables, names.HOME, self.origin, names.OWN_PENALTY_AREA))
        return 1 - self.side

    @cached_property
    def rolls(self) -> tuple[Roll, ...]:
        """The dice, in the order in which they were rolled. Those of a shoot-out are left out."""
        faces, rolls = self.after.last_dice, []
        for label, count in self._purposes():
            if faces[:count]:
                rolls.append(Roll(label, tuple(faces[:count])))
            faces = faces[count:]
        return tuple(rolls)

    def _purposes(self) -> list[tuple[str, int]]:
        if self.button in ("ONE", "TWO", "SHOOT"):
            return [("Points", 1 if self.button == "ONE" else 2), ("Bend", 1)]
        if self.button in ("KICK", "HEAD"):
            return [("Bend" if self.button == "KICK" else "Header", 1)]
        scuffle = 2 * ("scuffle" in self.events)
        reviews = len(self.events & {"red_review", "penalty_review"}) + scuffle
        if self.before.rules.goal_review and self.events & PLAYS and self.before.record["restart"] != names.PENALTY:
            reviews = bool(self.events & {"goal", "goal_disallowed"}) + ("goal_review" in self.events)
        return [
            ("Tackler", "tackle" in self.events),
            ("Holder", "tackle" in self.events),
            ("Referee", 2 * ("referee" in self.events)),
            ("Keeper", bool(self.events & PLAYS and self.events & KEEPERS_ATTEMPTS)),
            ("Review", reviews),
            ("Penalty", 2 * self.charted_penalty),
            ("Chart", ("penalty_missed" in self.events) + 2 * ("penalty_saved" in self.events)),
            ("Points", 2 * ("rebound" in self.events)),
            ("Bend", "rebound" in self.events),
            ("Throw", int(self.after.record["roll"]) == names.THROWN_BALL),
        ]


def moves_from(start: Game, numbers: Iterable[int]) -> Iterator[Move]:
    for number in numbers:
        yield (move := Move(start, number))
        start = move.after


def move_between(before: Game, after: Game) -> Move | None:
    """The legal move that leads from one to the other with the same dice, if there is one."""
    if before.rules == after.rules:
        for action in before.legal_actions():
            trial = before.clone()
            trial.step(action)
            if trial.record.tobytes() == after.record.tobytes():
                return Move(before, action)
    return None
