"""The two ways to play on from a position: with dice that are rolled, and over every roll."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.core.plans import END, Policy, play_plans
from soccero_gym import Games, InputError
from soccero_gym.compiling import Array
from soccero_gym.errors import shown, whole_number
from soccero_gym.states import as_array

MAX_COPIES = 1 << 21  # of about a kilobyte each


def rollout(
    games: Games,
    policy: Policy,
    *,
    first: Any = None,
    trials: int | Array | None = None,
    turns: int | None = 1,
    stop: Callable[[Games], Array] | None = None,
    watch: Callable[[Games, Array], None] | None = None,
) -> Games:
    """Play on in copies of the matches, and return where they end. The referee punishes an illegal action.

    Args:
        games: They stay as they are.
        policy: It plays for both sides. `policy_of` makes one of any manager.
        first: What is played before the policy is asked: an action or a plan for each match.
        trials: How many times each match is played, or the numbers of those trials. Match `i` then has the rows from
            `i * trials`. Its dice in a trial follow from its dice to come and the trial's number, so copies of one
            match meet the same dice, whatever they play first. By default each is played once, with its own dice.
        turns: A match stops when that many turns have ended. None plays to full time.
        stop: Given all the copies before the policy is asked, it returns which of them stop there.
        watch: It is given all the copies, and the rows that have just played a plan.

    Example:
        Two actions compared on common dice, by the goals of the next ten turns:

        >>> ends = rollout(games[[0, 0]], policy_of("medium", rules), first=[ONE, TWO], trials=100, turns=10)
        >>> (ends.score @ [1, -1]).reshape(2, 100).mean(axis=1)
    """
    plans = None if first is None else _as_plans(first, len(games), "first")
    copies = Games(games) if trials is None else on_trial(games, trials)
    left = np.full(len(copies), _checked_turns(turns))
    rows = np.arange(len(copies))
    if plans is not None and len(games):
        plans = plans.repeat(len(copies) // len(games), axis=0)
    while True:
        if plans is not None:
            copies.step_or_punish(plans[:, 0], rows)
            play_plans(copies, rows, plans[:, 1:])
            left[rows] -= copies.happened("turn_end")[rows]
            if watch is not None:
                watch(copies, rows)
        going = (left > 0) & ~copies.over
        rows = rows[(going if stop is None else going & ~stop(copies))[rows]]
        if not len(rows):
            return copies
        plans = _as_plans(policy(copies[rows]), len(rows), "a policy's answer")


def on_trial(games: Games, trials: int | Array) -> Games:
    """The copies that `rollout` starts from: one of each match for each trial, with that trial's dice."""
    numbers = as_array(trials) if np.ndim(trials) else np.arange(whole_number("trials", trials, 1, MAX_COPIES))
    if len(games) * len(numbers) > MAX_COPIES:
        raise InputError(f"{len(games):,} matches by {len(numbers):,} trials are too many; the limit is {MAX_COPIES:,}")
    copies = games[np.repeat(np.arange(len(games)), len(numbers))]
    copies.deal(copies.states["stream"], np.tile(numbers + 1, len(games)))
    return copies


class Branches(NamedTuple):
    """Some of the ways in which play goes on. Each field has a row a branch."""

    games: Games
    roots: Array  # the row of the match that it set out from
    chances: Array  # of getting here from there
    turns: Array  # that have ended on the way

    def only(self, rows: Array) -> "Branches":
        """Those branches."""
        return Branches(self.games[rows], self.roots[rows], self.chances[rows], self.turns[rows])


def expectation(
    games: Games,
    policy: Policy,
    value: Callable[[Branches], Array],
    *,
    first: Any = None,
    turns: int | None = 1,
    stop: Callable[[Branches], Array] | None = None,
    least: float = 0.0,
    seed: int = 0,
) -> Array:
    """The mean of `value` where play stops, over every roll on the way. The matches' own dice have no part in it.

    Args:
        games: They stay as they are.
        policy: It plays for both sides. `policy_of` makes one of any manager.
        value: For branches that have stopped, an array with a row for each.
        first: What is played before the policy is asked: a legal action or a plan for each match.
        turns: A branch stops when that many turns have ended, or at full time.
        stop: Given branches that have just played a plan, it returns which of them stop there.
        least: With 0 the mean is exact, and each further roll multiplies the work. Otherwise the less
            likely branches are drawn by lot to stand in for each other, which leaves about `1 / least` a match. That
            is unbiased, and about as precise as so many rollouts.
        seed: Of those lots.

    Returns:
        An array with a row a match, shaped like those of `value`.

    Example:
        The chance that home scores in this turn:

        >>> scored = lambda ends: ends.games.score[:, 0] > games.score[ends.roots, 0]
        >>> expectation(games, policy_of("hard", rules), scored)
    """
    most, rng = _checked_turns(turns), np.random.default_rng(seed)
    if not 0 <= least <= 1:
        raise InputError(f"least must be a chance from 0 to 1, not {shown(least)}")
    count = len(games)
    branches = Branches(Games(games), np.arange(count), np.ones(count), np.zeros(count, np.int64))
    branches.games.deal(1, 0)
    plans = None if first is None else _as_plans(first, count, "first")
    stops = branches.games.over | (most == 0 and plans is None)
    total = None
    while True:
        if stops.any() or not count:
            ends = branches.only(np.flatnonzero(stops))
            values = np.asarray(value(ends), float)
            if values.shape[:1] != ends.roots.shape:
                raise InputError(f"value must return a row for each of {len(ends.roots)} branches, not {shown(values)}")
            total = np.zeros((count, *values.shape[1:])) if total is None else total
            np.add.at(total, ends.roots, (ends.chances * values.T).T)
        if not len(going := np.flatnonzero(~stops)):
            assert total is not None
            return total
        chances = _thinned(branches.roots[going], branches.chances[going], least, rng)
        going = going[chances > 0]
        branches = branches.only(going)._replace(chances=chances[chances > 0])
        chosen = policy(Games(branches.games)) if plans is None else plans[going]
        branches, plans = _after(branches, _as_plans(chosen, len(going), "a policy's answer")), None
        stops = branches.games.over | (branches.turns >= most)
        stops = stops if stop is None else stops | stop(branches)


def _after(branches: Branches, plans: Array) -> Branches:
    """Every outcome of each plan. The matches are changed on the way."""
    games, lasts = branches.games, np.count_nonzero(plans != END, axis=1) - 1
    for step in range(lasts.max()):
        rows = np.flatnonzero(step < lasts)
        games.step(plans[rows, step], rows)
        if games.states["rolled"][rows].any():
            raise InputError("only the last action of a plan may roll dice")
    children, parents, probabilities = games.outcomes(plans[np.arange(len(plans)), lasts])
    turns = branches.turns[parents] + children.happened("turn_end")
    return Branches(children, branches.roots[parents], branches.chances[parents] * probabilities, turns)


def _thinned(roots: Array, chances: Array, least: float, rng: np.random.Generator) -> Array:
    """Systematic resampling of the unlikely branches, which keeps each root's total.

    They are shuffled first. Outcomes are listed in the order of the dice, and even steps through such a list can meet
    the same face every time.
    """
    chances = chances.copy()
    unlikely = np.flatnonzero(chances < least)
    for rows in np.split(unlikely, np.flatnonzero(np.diff(roots[unlikely])) + 1) if len(unlikely) else ():
        sums = np.cumsum(chances[rows := rng.permutation(rows)])
        draws = int(np.ceil(sums[-1] / least))
        drawn = np.searchsorted(sums, (np.arange(draws) + rng.random()) / draws * sums[-1]).clip(max=len(rows) - 1)
        chances[rows] = np.bincount(drawn, minlength=len(rows)) * sums[-1] / draws
    return chances


def _checked_turns(turns: int | None) -> int:
    return 2**62 if turns is None else whole_number("turns", turns, 0, 2**62)


def _as_plans(given: Any, count: int, what: str) -> Array:
    plans = as_array(given)
    plans = plans[:, None] if plans.ndim == 1 else plans
    if plans.ndim != 2 or len(plans) != count or (count and (plans.dtype.kind not in "iu" or not plans.shape[1])):
        raise InputError(f"{what} must hold an action or a plan for each of {count} matches, not {shown(given)}")
    return plans.astype(np.int64, copy=False)
