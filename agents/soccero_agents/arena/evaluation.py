"""`evaluate`: games against the frozen rungs, chosen to find an agent's place among them, and its score."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from soccero_agents.arena.methods import distinct_seeds, refuse_twins
from soccero_agents.arena.ratings import expected_share, interval
from soccero_agents.arena.records import FAULTS, AdjustedStanding, Interval, Placing, Rung, Score, Standing
from soccero_agents.arena.results import Results
from soccero_agents.arena.scale import (
    Scale,
    Taken,
    few_scores_of,
    misfits,
    most_telling,
    nearness,
    placed,
    scale_for,
    scores_of,
)
from soccero_agents.arena.schedule import MAX_GAMES, Pair, Schedule, enter
from soccero_agents.arena.scoresheet import Scoresheet, summarise
from soccero_agents.arena.tournaments import Options, Seed, Tournament, make_schedule
from soccero_gym import Game, InputError, Rules
from soccero_gym.errors import whole_number
from soccero_gym.files import AnyPath

__all__ = ["evaluate"]

LADDER = ("random-v0", "easy-v0", "medium-v0", "hard-v0", "staller-v0")  # the table's
BENCHMARK_GAMES = 400
BENCHMARK_SEED = 1
ROUNDS = 3  # each adds up to `games` near the agent
NARROW_ENOUGH = 800  # Elo, over the root of `games`: an interval this narrow needs no more rounds
HASTY_RESAMPLES = 200  # for choosing games
BEYOND = 10  # Elo past the last rung
MOST_ANALYSED = 30  # games an agent, for its error a turn

# Plays on until each agent, by its number, has had so many games against each rung. Returns what all have taken.
Play = Callable[[Mapping[tuple[int, str], int]], Sequence[Taken]]


def evaluate(
    manager: Any,
    rules: Rules | AnyPath,
    games: int | None = None,
    *,
    seed: Seed = BENCHMARK_SEED,
    budget: int | None = None,
    scale: AnyPath | None = None,
    **options: Unpack[Options],
) -> Results:
    """Play a manager against the frozen rungs, and score it if their ratings were measured under these rules.

    Args:
        manager: Any form of one. A list or a folder of them are one method's seeds, whose mean is the score.
        rules: A name, a path or a `Rules`.
        games: Against each of the table's five rungs, 400 by default. Up to three times as many follow, near the agent.
        seed: Of the dice. Another one, or "secret", checks a score on dice that its author could not know.
        budget: In place of `games`, for a slow manager: all its games, played on the nearest rungs, without the luck.
        scale: For rules of your own, the file that `soccero scale --measure --out` wrote.
        **options: As for `match`.

    Example:
        >>> evaluate("novice", "five_a_side", games=10).score["scale"]
        'five_a_side-v0'
    """
    rules = Rules.load(rules)
    agents = distinct_seeds(manager, rules, options.get("trust_zip", False))
    ladder = scale_for(rules, scale)
    if budget is None:
        games = BENCHMARK_GAMES if games is None else games
        table = make_schedule("evaluation", [*agents, *LADDER], rules, games, seed, options, agents=len(agents))
        schedule = _with_rungs(table, [rung for rung in ladder.ratings if rung not in LADDER])
    else:
        options |= {"luck": True}
        budget = _checked_budget(budget, games, options)
        schedule = make_schedule("evaluation", [*agents, *ladder.ratings], rules, budget, seed, options, len(agents))
        schedule = replace(schedule, keeps_moves=True)
    with Tournament(schedule, _counting_up_to(budget, len(agents), options)) as tournament:
        sheet = tournament.sheet
        rungs = _rungs_in(sheet)

        def play(wanted: Mapping[tuple[int, str], int]) -> list[Taken]:
            if wanted:
                tournament.play({(agent, rungs[rung]): count for (agent, rung), count in wanted.items()})
            return _taken(sheet, ladder, schedule.luck)

        if budget is None:
            play(dict.fromkeys(itertools.product(range(len(agents)), LADDER), schedule.games))
        else:
            sheet.pools_luck = True
            spend(budget, ladder, play)
        results = summarise(sheet, "evaluation")
        obstacles = list(_obstacles(results, ladder))
        if not any(failures(results)):
            refuse_twins(results, [each.spec.fingerprint for each in schedule.entrants])
        if budget is None and not obstacles:
            climb(schedule.games, ladder, play)
        if not obstacles:
            results = _scored(results, sheet, ladder, few_scores_of if budget else scores_of)
        else:
            points = () if budget else _points_lines(results)  # a budget picks opponents that make them even
            results = results.updated(score=None, notes=[*results.notes, *points, *obstacles])
        return tournament.finish(results if budget is None else _with_quality(results, sheet, budget))


def _checked_budget(budget: int, games: int | None, options: Options) -> int:
    if games is not None or options.get("until"):
        raise InputError(
            f"a budget is all the games to play, so it cannot go with {'until' if games is None else 'games'}"
        )
    if whole_number("budget", budget, 2, MAX_GAMES // 1000) % 2:
        raise InputError(f"budget must be even, because each game is played again with sides swapped; not {budget}")
    return int(budget)


def _counting_up_to(budget: int | None, agents: int, options: Options) -> Options:
    """A budget's total is known before its games are chosen."""
    report = options.get("progress")
    if budget is None or report is None:
        return options
    return options | {"progress": lambda settled, _: report(settled, agents * budget)}


def _with_rungs(schedule: Schedule, rungs: list[str]) -> Schedule:
    """They come last and rename nobody, so the table and its journal are the same as without them."""
    managers = schedule.entrants + enter(rungs, schedule.rules)
    added = itertools.product(range(schedule.agents), range(len(schedule.entrants), len(managers)))
    return replace(schedule, entrants=managers, pairings=(*schedule.pairings, *added))


def _rungs_in(sheet: Scoresheet) -> dict[str, int]:
    return {each.name: index for index, each in enumerate(sheet.schedule.entrants) if index >= sheet.schedule.agents}


def _pairs(sheet: Scoresheet, scale: Scale, agent: int) -> dict[str, Pair]:
    """The agent's pairings with the rungs that it has met, from the weakest up."""
    rungs = _rungs_in(sheet)
    return {rung: (agent, rungs[rung]) for rung in scale.ratings if sheet.series[agent, rungs[rung]].results}


def _taken(sheet: Scoresheet, scale: Scale, adjusted: bool) -> list[Taken]:
    return [
        {rung: sheet.points(pair, adjusted) for rung, pair in _pairs(sheet, scale, agent).items()}
        for agent in range(sheet.schedule.agents)
    ]


def climb(games: int, scale: Scale, play: Play) -> None:
    """After the table, more games near each agent. They follow from its own results alone, so they repeat."""
    asked: dict[tuple[int, str], int] = {}
    agents = play({})
    for extra in range(0, ROUNDS * games + 1, games):
        while wanted := {
            (agent, rung): count
            for agent, taken in enumerate(agents)
            for rung, count in _share_out(games, extra, scale, taken).items()
            if count > max(2 * len(taken.get(rung, ())), asked.get((agent, rung), 0))
        }:
            agents = play(wanted)
            asked |= wanted


def _share_out(games: int, extra: int, scale: Scale, taken: Taken) -> dict[str, int]:
    """A few games against every rung up to the first above the agent, and the extra for those nearest to it."""
    (score,), (samples,) = placed(scale, [taken], HASTY_RESAMPLES)
    found = interval(score, samples)
    if found.high - found.low < NARROW_ENOUGH / math.sqrt(games):
        extra = 0
    step = 2 * math.ceil(games / 8)
    ratings = np.array(list(scale.ratings.values()))
    steps = np.maximum(1, np.round(extra * nearness(ratings, samples) / step))
    within_reach = np.searchsorted(ratings, found.high - BEYOND) + 1
    return dict(zip(scale.ratings, (step * int(each) for each in steps[:within_reach]), strict=False))


def spend(budget: int, scale: Scale, play: Play) -> None:
    """Play the budget in growing rounds, each against the rung that an agent's results so far put nearest."""
    agents = play({})
    spent = 0
    while spent < budget:
        count = min(budget - spent, 2 * max(1, spent // 5))
        rungs = [most_telling(scale, taken) for taken in agents]
        agents = play({(agent, rung): 2 * len(agents[agent].get(rung, ())) + count for agent, rung in enumerate(rungs)})
        spent += count


def _legal_share(manager: Standing) -> float:
    """Of its answers: of the calls, if it reports which were refused, and otherwise of its decisions."""
    if (calls := manager.reported.get("calls")) and "refused" in manager.reported:
        return max(0.0, 1 - manager.reported["refused"] / calls)
    faults = sum(manager.counts[key] for key in ("illegal", "errors", "sandglass"))
    return max(0.0, 1 - faults / manager.counts["decisions"]) if manager.counts["decisions"] else 0.0


def failures(results: Results) -> Iterator[str]:
    """The agents whose games say that they are broken, and nothing of how well they play."""
    for each in results.subjects:
        cause = f" ({each.complaint})" if each.complaint else ""
        if not _legal_share(each):
            yield f"{each.name} never made a legal move in time{cause}"
        elif 2 * each.counts["forfeits"] >= each.games:
            yield f"{each.name} forfeited {each.counts['forfeits']:,} of its {each.games:,} games{cause}"
        elif 2 * each.counts["errors"] >= each.counts["decisions"]:
            yield f"{each.name} failed at most of its decisions{cause}"


def _obstacles(results: Results, scale: Scale) -> Iterator[str]:
    yield from (f"There is no score, because {failure}." for failure in failures(results))
    if not scale.is_measured:
        yield (
            "There is no score, because the rungs were not rated under these rules. `soccero scale --rules FILE "
            "--measure --out scale.json` rates them, and `--scale scale.json` then gives one."
        )


def _points_lines(results: Results) -> Iterator[str]:
    for each in results.subjects:
        how = " without the luck" if each.adjusted else ""
        yield f"Points: {each.name} takes {(each.adjusted or each).points:.1%}{how}, in {each.games:,} games."


def _scored(
    table: Results, sheet: Scoresheet, scale: Scale, scores: Callable[..., tuple[Interval, list[Interval]]]
) -> Results:
    """`table` has the games before the climb. Each rating becomes the one figure that the scale has for it."""
    plain, plain_own = scores(scale, _taken(sheet, scale, False))
    taken = _taken(sheet, scale, sheet.schedule.luck)
    mean, own = scores(scale, taken) if table.luck else (plain, plain_own)
    agents = [_placing(sheet, scale, *each) for each in zip(itertools.count(), table.subjects, own, taken)]
    games = sum(rung.games for agent in agents for rung in agent.rungs)
    spoilt = list(spoilers(sheet))
    warnings = [*spoilt, *(line for agent in agents for line in _warnings(agent))]
    notes = [f"On the scale {scale.name}, where medium-v0 is 1000; a 95% interval from {games:,} games."]
    if len(agents) > 1:
        notes.append(f"It is the mean of {len(agents)} seeds, and the interval covers seeds as well as games.")
    if table.luck:
        notes.append(f"It is without the luck. The plain results give {plain:.0f}.")
    optional: dict[str, Any] = {"plain": plain} if table.luck else {}
    if games > sum(each.games for each in table.pairings):
        optional["pairings"] = [sheet.pairing(pair) for pair in sheet.met]
    score = Score(
        **dict(mean),
        scale=scale.name,
        comparable=not spoilt,
        games=games,
        agents=agents,
        notes=[*notes, *(_nearest_games(agent, alone=len(agents) == 1) for agent in agents), *warnings],
        warnings=warnings,
        ladder=scale.ratings,
        **optional,
    )
    frozen = [Interval.of(*[scale.ratings[each.name]] * 3) for each in table.managers[len(agents) :]]
    managers = map(_rated, table.managers, [*plain_own, *frozen], [*own, *frozen])
    return table.updated(score=score, managers=list(managers), anchor="medium-v0")


def _rated(manager: Standing, plain: Interval, adjusted: Interval) -> Standing:
    luck = {"adjusted": AdjustedStanding(points=manager.adjusted.points, rating=adjusted)} if manager.adjusted else {}
    return manager.model_copy(update={"rating": plain, **luck})


def _placing(sheet: Scoresheet, scale: Scale, agent: int, in_table: Standing, score: Interval, taken: Taken) -> Placing:
    unfitting = misfits(scale, taken, score.estimate)
    is_above = score.estimate > max(scale.ratings.values()) + BEYOND
    is_below = score.estimate < min(scale.ratings.values()) - BEYOND
    rungs = [
        Rung(
            name=rung,
            rating=scale.ratings[rung],
            games=2 * len(taken[rung]),
            points=float(np.clip(taken[rung].mean() / 2, 0, 1)),
            fits=rung not in unfitting,
            results=sheet.series[pair].results,
        )
        for rung, pair in _pairs(sheet, scale, agent).items()
    ]
    return Placing(
        **dict(score),
        name=in_table.name,
        beyond="top" if is_above else "bottom" if is_below else None,
        fits=not unfitting,
        later_faults={key: sheet.tallies[agent][key] - in_table.counts[key] for key in FAULTS},
        rungs=rungs,
    )


def spoilers(sheet: Scoresheet) -> Iterator[str]:
    """A clock, a hang or a crash depends on the machine, so with one the games were not those of the scale."""
    keys = ("forfeits",) if sheet.schedule.seconds_per_turn is None else ("sandglass", "forfeits")
    for manager, counts in enumerate(sheet.tallies):
        if faults := [f"{counts[key]:,} {FAULTS[key]}" for key in keys if counts[key]]:
            yield f"Not comparable with other scores: {sheet.name(manager)} had {' and '.join(faults)}."


def _nearest_games(agent: Placing, alone: bool) -> str:
    below = [each for each in agent.rungs if each.rating <= agent.estimate]
    above = [each for each in agent.rungs if each.rating > agent.estimate]
    taken = [
        f"{each.points:.1%} from {'the rung ' * agent.name.startswith(each.name)}{each.name} ({each.rating}) "
        f"in {each.games:,} games"
        for each in below[-1:] + above[:1]
    ]
    own_score = "" if alone else f" scores {agent:.0f}, and"
    return f"{agent.name}{own_score} takes {' and '.join(taken)}."


def _warnings(agent: Placing) -> Iterator[str]:
    if agent.beyond:
        end = agent.rungs[-1 if agent.beyond == "top" else 0].name
        yield f"{agent.name} lies beyond the {agent.beyond} of the scale, so its score is extrapolated from {end}."
    if surprises := [
        f"{each.points:.0%} from {each.name} where its score predicts "
        f"{expected_share(agent.estimate - each.rating):.0%}"
        for each in agent.rungs
        if not each.fits
    ]:
        yield f"The results of {agent.name} do not fit one rating: it takes {'; '.join(surprises)}."
    if faults := [f"{count:,} {FAULTS[key]}" for key, count in agent.later_faults.items() if count]:
        yield f"In the games after the table's, {agent.name} had {', '.join(faults)}."


def _with_quality(results: Results, sheet: Scoresheet, budget: int) -> Results:
    """Few games hold many moves, so these two figures are much surer than the score."""
    managers, notes = list(results.managers), list(results.notes)
    for agent, manager in enumerate(results.subjects):
        found = {"legal_share": _legal_share(manager)}
        notes.append(f"{manager.name} gave a legal answer {math.floor(1000 * found['legal_share']) / 10}% of the time.")
        if found["legal_share"] and (played := list(itertools.islice(_replays(sheet, agent), MOST_ANALYSED))):
            from soccero_agents.analysis import error_per_turn

            replays, sides = zip(*played, strict=True)
            found["error_per_turn"], analyst = error_per_turn(replays, sides)
            notes.append(
                f"Its error a turn is {100 * found['error_per_turn']:.1f} hundredths of a win, as {analyst} judges "
                f"{len(played)} of its games."
            )
        managers[agent] = manager.model_copy(update=found)
    return results.updated(managers=managers, notes=notes, budget=budget)


def _replays(sheet: Scoresheet, agent: int) -> Iterator[tuple[Any, int]]:
    """The agent's games that were played to the end, each with its side, from the rung that it met most."""
    from soccero_gym.replay import Replay

    own = [sheet.series[pair] for pair in sheet.met if pair[0] == agent]
    for series in sorted(own, key=lambda each: -len(each.results)):
        for game, moves in enumerate(series.moves):
            if game not in series.forfeited:
                start = Game(sheet.schedule.rules, seed=sheet.schedule.dice_seed(game))
                yield Replay.from_moves(start, moves), game % 2
