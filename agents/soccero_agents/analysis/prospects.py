"""What comes of a plan in the next few turns, if the analyst plays on for both sides, and why another does better."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.analysis.analyst import Analyst
from soccero_agents.analysis.odds import percent, shot_chances
from soccero_agents.core import Policy, expectation
from soccero_gym import Game, Games
from soccero_gym.compiling import Array
from soccero_gym.render.moves import Move
from soccero_gym.render.words import SIDES, capital, counted, player_name
from soccero_gym.toolkit import MAX_TEAM, holds_ball, tables_of

TURNS = 3  # this one, the reply, and the next
FINEST = 1 / 2000  # less likely ways for play to go on are drawn at random, and stand in for each other
TELLING = 0.02  # a smaller difference in a chance of a goal is no reason
BALL_TO_GOAL = 0.2  # what the ball counts for against a goal, when the main difference is picked

OfGames = Callable[[Games], Array]


class Prospect(NamedTuple):
    """Chances, for the side whose plan it is. Play stops at a goal and at the end of the half."""

    goal_now: float  # these three are of this turn, and exact
    tackle_now: float
    out_now: float
    goal: float
    concede: float
    threat: float  # that the other side then scores with a shot at once, in the fourth turn
    has_ball: float  # at the end
    row: float  # the ball's at the end, from the side's own goal line
    turnover: float  # that the ball changes sides before any goal
    tackled: float  # and that it does so in a tackle
    taker: int  # the player who is likeliest to take it

    def to_data(self, game: Game) -> dict[str, Any]:
        ours = _has_ball(game)
        return {
            **{key: min(1.0, getattr(self, key)) for key in ("goal", "goal_now", "concede")},
            "lose_ball": min(1.0, self.turnover) if ours else None,
            "win_ball": None if ours else min(1.0, self.turnover),
        }


def _has_ball(game: Game) -> bool:
    return bool(game.record["last_side"] == game.to_move)


def prospects(analyst: Analyst, plans: Sequence[Sequence[Move]]) -> list[Prospect]:
    """Of plans, each up to its first roll. How that fell is not read, but how an offence was punished is."""
    policy = analyst.quick_policy()
    return [_prospect(policy, plan) for plan in plans]


def _prospect(policy: Policy, plan: Sequence[Move]) -> Prospect:
    before, side = plan[0].before.record, plan[0].side
    start, line, turns_gone = _opening(plan)
    rows_of, last_row = tables_of(start.rules).y, start.rules.board.height - 1

    def goals(games: Games) -> Array:
        """Scored and conceded."""
        return np.asarray((games.score - before["score"])[:, [side, 1 - side]] > 0)

    def stopped(games: Games) -> Array:
        return np.asarray(goals(games).any(axis=1) | (games.states["half"] != before["half"]) | games.over)

    def changed(games: Games) -> Array:
        return np.asarray(~stopped(games) & (games.states["last_side"] != before["last_side"]))

    def this_turn(games: Games) -> Array:
        return np.column_stack([goals(games)[:, 0], games.happened("tackle"), games.happened("out")])

    def at_the_end(games: Games) -> Array:
        states, goes_on = games.states, ~stopped(games)
        threat = shot_chances(games) * (games.to_move != side) * goes_on
        row = np.abs(side * last_row - rows_of[np.maximum(states["ball"], 0)])
        return np.column_stack([goals(games), threat, (states["last_side"] == side) & goes_on, row])

    def at_a_turnover(games: Games) -> Array:
        takers = games.states["square"] == games.states["ball"][:, None]
        return np.column_stack([np.ones(len(games)), games.happened("tackle_won"), takers]) * changed(games)[:, None]

    def expected(value: OfGames, turns: int, stop: OfGames, least: float) -> list[float]:
        games = Games([start])
        if not line and stop(games)[0]:
            turns = turns_gone
        settings: dict[str, Any] = {"first": [line] if line else None, "turns": turns - turns_gone, "least": least}
        return list(
            expectation(games, policy, lambda at: value(at.games), stop=lambda at: stop(at.games), **settings)[
                0
            ].tolist()
        )

    goal_now, tackle_now, out_now = expected(this_turn, 1, stopped, 0.0)
    goal, concede, threat, has_ball, row = expected(at_the_end, TURNS, stopped, FINEST)
    turnover, tackled, *takers = expected(at_a_turnover, TURNS, lambda games: stopped(games) | changed(games), FINEST)
    later = max(goal, goal_now), concede, threat, has_ball, row, turnover, tackled
    return Prospect(goal_now, tackle_now, out_now, *later, int(np.argmax(takers)))


def _opening(plan: Sequence[Move]) -> tuple[Game, list[int], int]:
    """Where to play on from, the actions to begin with, and how many turns have gone by then."""
    count = 0
    for move in plan:
        count += 1
        if move.action is None:
            return move.after, [], int("turn_end" in move.events)
        if move.after.last_dice:
            break
    return plan[0].before, [int(move.action or 0) for move in plan[:count]], 0


def difference(game: Game, played: Prospect, better: Prospect) -> str:
    """One sentence on what the better plan gains in that position."""
    side, ours = int(game.record["to_move"]), _has_ball(game)
    us, them = SIDES[side], SIDES[1 - side]
    dangers = [each.concede + each.threat for each in (better, played)]
    ball = (played.turnover - better.turnover) * (1 if ours else -1)
    gains = {
        "goal": better.goal - played.goal,
        "danger": dangers[1] - dangers[0],
        "ball": BALL_TO_GOAL * ball,
        "ball later": BALL_TO_GOAL * (better.has_ball - played.has_ball) * (ball < 2 * TELLING),
    }
    main = max(gains, key=gains.__getitem__)
    if gains[main] < TELLING * (1 if main in ("goal", "danger") else 2 * BALL_TO_GOAL):
        return _later(better.row - played.row, better.out_now > 0.5)
    if main == "goal":
        how, what, chances = _attacking(game, played, better), f"{us} scores", [better.goal, played.goal]
    elif main == "danger" and played.concede - better.concede >= gains[main] / 2:
        how, what, chances = _defending(game, played, better), f"{them} scores", [better.concede, played.concede]
    elif main == "danger":
        how, what, chances = _defending(game, played, better), f"{them} scores in its next two turns", dangers
    elif main == "ball":
        how, what = _contesting(game, played, better), f"{us} {'loses' if ours else 'wins'} the ball"
        chances = [better.turnover, played.turnover]
    else:
        how = "leaves the other side an awkward restart" if better.out_now > 0.5 else "is better placed for the ball"
        what, chances = f"three turns on, {us} has the ball", [better.has_ball, played.has_ball]
    how = f"puts the ball out, which {how}" if better.out_now > 0.5 > played.out_now else how
    return "It {}: {} {} of the time, not {}.".format(how, what, *map(percent, chances))


def _later(rows: float, goes_out: bool) -> str:
    if rows < 1:
        return "The next three turns do not show the gain: it is in where the players are left standing."
    ground = f"three turns on, the ball is about {counted(round(rows), 'square')} further upfield"
    return capital(f"it {'puts the ball out to gain' if goes_out else 'gains'} ground: {ground}.")


def _avoided(game: Game, played: Prospect, better: Prospect) -> str | None:
    """How the better plan keeps the ball where the played one loses it."""
    taker = player_name(played.taker) if played.taker // MAX_TEAM != game.to_move else "the other side"
    if _has_ball(game) and played.tackled - better.tackled >= 2 * TELLING:
        return f"avoids the tackle by {taker}"
    if _has_ball(game) and played.turnover - better.turnover >= 2 * TELLING:
        return f"keeps the ball from {taker}"
    return None


def _opponent_on_ball(game: Game) -> str | None:
    state = game.record
    holds = state["ball"] >= 0 and holds_ball(state, 1 - state["to_move"])
    return player_name(state["square"].tolist().index(state["ball"])) if holds else None


def _attacking(game: Game, played: Prospect, better: Prospect) -> str:
    if better.goal_now - played.goal_now >= (better.goal - played.goal) / 2:
        return "takes the better shot" if played.goal_now else "goes for goal while the chance is there"
    if played.goal_now > better.goal_now + TELLING:
        return "waits for a better shot"
    if avoided := _avoided(game, played, better):
        return f"{avoided}, and opens a shot"
    wins_it = not _has_ball(game) and better.turnover - played.turnover >= 2 * TELLING
    return f"{_contesting(game, played, better)}, and opens a shot" if wins_it else "opens a shot for the next turn"


def _defending(game: Game, played: Prospect, better: Prospect) -> str:
    if holder := _opponent_on_ball(game):
        tackles = better.tackle_now - played.tackle_now >= 2 * TELLING
        return f"tackles {holder} before he can shoot" if tackles else f"blocks the way for a shot by {holder}"
    if avoided := _avoided(game, played, better):
        return f"{avoided}, and so prevents a shot"
    return "moves the play further from the goal" if _has_ball(game) else "cuts off the way to the goal"


def _contesting(game: Game, played: Prospect, better: Prospect) -> str:
    if _has_ball(game):
        return _avoided(game, played, better) or "is safer"
    if (holder := _opponent_on_ball(game)) is None:
        return "gets to the ball sooner"
    return f"tackles {holder}" if better.tackle_now - played.tackle_now >= 2 * TELLING else f"closes {holder} down"
