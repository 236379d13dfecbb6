#!/usr/bin/env python3
"""Repeat the figures in docs/analysis.md: python scripts/measure_analysis.py RULES FOLDER [SAVED MANAGER ...]

It takes about ten minutes on one core. FOLDER keeps the replays and analyses, so a second run adds only what is new.
"""

import argparse
import itertools
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from soccero_agents.analysis import analyse
from soccero_agents.analysis.judging import added
from soccero_agents.analysis.odds import scoring_chances
from soccero_agents.arena import evaluate
from soccero_agents.arena.scale import scale_for
from soccero_gym import Game, Games, Rules, load_manager
from soccero_gym.replay import Replay
from soccero_gym.toolkit import DONE, ONE, SHOOT

CHAMPION = "champion-v0"
RUNGS = ("random", "beginner", "novice", "amateur", "easy", "medium", "staller", "hard", CHAMPION)
RATING_GAMES = 40
OPEN_GOAL = 0.6  # the chance of a shot that must be taken, or blocked
Data = dict[str, Any]
Plant = Callable[[Game, int], int | None]  # from a position and the champion's action to a blunder, if one fits


def shot_chance(game: Game) -> float:
    shoot = game.rules.board.squares + SHOOT
    can_shoot = game.phase == "declare" and game.action_mask()[shoot]
    return float(scoring_chances(Games([game]), np.array([shoot]))[0]) if can_shoot else 0.0


def pass_up_a_shot(game: Game, action: int) -> int | None:
    roll = game.rules.board.squares + ONE
    return roll if shot_chance(game) >= OPEN_GOAL and game.action_mask()[roll] and action != roll else None


def leave_a_shot_open(game: Game, action: int) -> int | None:
    """Ends the turn at once, where the champion's runs would have halved the chance."""
    done = game.rules.board.squares + DONE
    if game.phase != "select" or (chance := shot_chance(game.outcomes(done)[0][1])) < OPEN_GOAL:
        return None
    defended = Games([game.clone(seed=0)])
    defended.play_out(CHAMPION, CHAMPION, turns=1)
    return done if shot_chance(defended[0]) < chance / 2 else None


def pass_to_an_opponent(game: Game, action: int) -> int | None:
    if game.phase != "aim" or "pass" not in game.outcomes(action)[0][1].last_events:
        return None
    return next((aim for aim in game.legal_actions() if "interception" in game.outcomes(aim)[0][1].last_events), None)


PLANTS: Sequence[Plant] = (pass_up_a_shot, leave_a_shot_open, pass_to_an_opponent)


class Study:
    def __init__(self, rules: str, folder: Path) -> None:
        self.rules, self.folder = Rules.load(rules), folder
        folder.mkdir(parents=True, exist_ok=True)

    def play(self, names: Sequence[str], seed: int, plant: Plant | None) -> tuple[Replay, int | None]:
        """The replay, and the number of the planted move: the first that fits after a random turn of the first half."""
        managers = [load_manager(name, self.rules) for name in names]
        game, rng = Game(self.rules, seed=seed), np.random.default_rng(seed)
        start, earliest, planted = game.clone(), rng.integers(self.rules.turns_per_half), None
        moves: list[int] = []
        while game.to_move is not None:
            action = int(managers[game.to_move].act([game.clone(seed=0)], game.action_mask()[None], rng)[0])
            is_due = plant and not planted and (game.record["half"] == 2 or game.record["turn"] >= earliest)
            if plant and is_due and (blunder := plant(game, action)) is not None:
                action, planted = blunder, len(moves) + 1
            game.step(action)
            moves.append(action)
        return Replay.from_moves(start, moves, names), planted

    def analysed(self, names: Sequence[str], seed: int, by: str = CHAMPION, plant: Plant | None = None) -> Data:
        """Empty if the blunder found no place."""
        stem = "-".join([*(Path(name).name for name in (*names, by)), str(seed), plant.__name__ if plant else "plain"])
        file = self.folder / f"{stem}.analysis"
        if not file.exists():
            replay, planted = self.play(names, seed, plant)
            data: Data = {}
            if planted or not plant:
                replay.save(file.with_suffix(".json"))
                began = time.process_time()
                analysis = analyse(replay, by)  # `to_data` would explain every error too, which takes far longer
                data = {key: getattr(analysis, key) for key in ("start", "end", "sides", "moves")}
                data |= {"planted": planted, "seconds": time.process_time() - began}
            file.write_text(json.dumps(data))
        return dict(json.loads(file.read_text()))

    def round_robin(self, names: Sequence[str], rounds: int, by: str = CHAMPION) -> list[Data]:
        """In a round, each pair meets once. Home alternates."""
        pairs = [(names[a], names[b]) for b in range(len(names)) for a in range(b)]
        games = itertools.product(range(rounds), enumerate(pairs))
        return [self.analysed(pair[:: (-1) ** (lap + n)], 1000 * (lap + 1) + n, by) for lap, (n, pair) in games]


def interval(values: Sequence[float]) -> str:
    """In points of 100."""
    return f"{100 * np.mean(values):+.1f} ± {100 * stats.sem(values) * stats.t.ppf(0.975, len(values) - 1):.1f}"


def totals_by_manager(matches: Sequence[Data]) -> dict[str, Data]:
    sides = [side for match in matches for side in match["sides"]]
    names = dict.fromkeys(side["name"] for side in sides)
    return {name: added(name, [side for side in sides if side["name"] == name]) for name in names}


def print_ladder(matches: Sequence[Data], ratings: dict[str, float]) -> None:
    totals = totals_by_manager(matches)
    print(f"\nError a turn, {len(matches)} matches. Manager, rating, error a turn, the same over all turns, worst kind")
    for name in sorted(ratings, key=ratings.__getitem__):
        each = totals[name]
        errors = f"{100 * each['error_per_turn']:6.2f} {100 * each['error'] / each['turns']:6.2f}"
        print(f"{name:40} {ratings[name]:6.0f} {errors}  {each['loses_most_at']}")
    pairs = np.array([(rating, totals[name]["error_per_turn"]) for name, rating in ratings.items()]).T
    print(f"Spearman {stats.spearmanr(*pairs).statistic:.2f}, Pearson {stats.pearsonr(*pairs).statistic:.2f}")


def print_luck(matches: Sequence[Data], ratings: dict[str, float]) -> None:
    stronger = [max(match["sides"], key=lambda side: ratings[side["name"]]) for match in matches]
    sides = [side for match in matches for side in match["sides"]]
    print(f"\nLuck a match, {len(matches)} matches: home {interval([match['sides'][0]['luck'] for match in matches])},")
    print(f"the higher rated side {interval([side['luck'] for side in stronger])}")
    print(f"Goals {sum(side['goals'] for side in sides)}, expected {sum(side['expected_goals'] for side in sides):.1f}")
    revisions = [abs(sum(move["revision"] for move in match["moves"])) for match in matches]
    print(f"The size of a match's revision: {100 * np.mean(revisions):.1f} on average")
    seconds = [match["seconds"] for match in matches]
    print(f"CPU seconds a match: median {np.median(seconds):.1f}, most {max(seconds):.1f}")


def print_calibration(matches: Sequence[Data]) -> None:
    """Every position counts for both sides, so the upper five tenths mirror the lower five.

    The luck still to come has a mean of 0, so taking it from the result narrows the interval and adds no bias.
    """
    rows = []
    for number, match in enumerate(matches):
        points = np.array([match["start"], *(move["points"] for move in match["moves"][:-1])])
        to_come = np.cumsum([move["luck"] for move in match["moves"]][::-1])[::-1]
        signs = np.where(points < 0.5, -1, 1)
        misses = [signs * (match["end"] - luck - points) for luck in (0, to_come)]
        rows.append(np.column_stack([np.full(len(points), number), np.maximum(points, 1 - points), *misses]))
    numbers, points, *misses = np.concatenate(rows).T
    print(
        f"\nResult less expected points, {len(matches)} matches. Tenth, matches in it, as it fell, without later luck"
    )
    for tenth in range(5, 10):
        inside = np.minimum((10 * points).astype(int), 9) == tenth
        counts = np.bincount(numbers[inside].astype(int))
        figures = []
        for miss in misses:
            sums = np.bincount(numbers[inside].astype(int), miss[inside])
            mean = sums.sum() / counts.sum()
            figures.append(f"{100 * mean:+.1f} ± {196 * np.linalg.norm(sums - mean * counts) / counts.sum():.1f}")
        print(f"{10 * tenth}-{10 * tenth + 10}", np.count_nonzero(counts), *figures, sep="\t")


def print_plants(study: Study, count: int) -> None:
    print("\nPlanted blunders: among the three worst moves, and the median error")
    for plant in PLANTS:
        tried = (study.analysed([CHAMPION] * 2, seed, plant=plant) for seed in itertools.count(500))
        matches = list(itertools.islice(filter(None, tried), count))
        found = sum(
            match["planted"] in np.argsort([-move["error"] for move in match["moves"]])[:3] + 1 for match in matches
        )
        errors = [match["moves"][match["planted"] - 1]["error"] for match in matches]
        print(f"{plant.__name__:24} {found} of {count}  {100 * np.median(errors):.1f}")


def print_styles(study: Study, analysts: Sequence[str], rounds: int) -> None:
    names = [f"{CHAMPION}+search", *analysts]
    print(f"\nError a turn in the same matches, by analyst. Managers: {', '.join(names)}")
    for by in analysts:
        totals = totals_by_manager(study.round_robin(names, rounds, by))
        print(f"{by:40}", *(f"{100 * totals[name]['error_per_turn']:6.2f}" for name in names))


def ratings_of(study: Study, others: Sequence[str]) -> dict[str, float]:
    """On the fixed scale, in the order in which the managers enter the round robin."""
    scale = scale_for(study.rules).ratings
    ratings: dict[str, float] = {f"{rung}-v0": scale[f"{rung}-v0"] for rung in RUNGS}
    for name in others:
        results = evaluate(name, study.rules, RATING_GAMES, workers=1, out=study.folder / f"{Path(name).name}-rating")
        ratings[name] = json.loads(results.to_json())["score"]["estimate"]
    return ratings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules")
    parser.add_argument("folder", type=Path)
    parser.add_argument("others", nargs="*", help="managers of other designs, to rate and analyse with the ladder")
    parser.add_argument("--rounds", type=int, default=1, help="of the round robin")
    parser.add_argument("--champion-matches", type=int, default=50)
    parser.add_argument("--plants", type=int, default=8, help="of each kind")
    parser.add_argument("--style-rounds", type=int, default=1)
    arguments = parser.parse_args()
    study = Study(arguments.rules, arguments.folder)
    ratings = ratings_of(study, arguments.others)
    if ladder := study.round_robin(list(ratings), arguments.rounds):
        print_ladder(ladder, ratings)
    if own := [study.analysed([CHAMPION] * 2, seed) for seed in range(arguments.champion_matches)]:
        print_calibration(own)
    if ladder or own:
        print_luck(ladder + own, ratings)
    if arguments.plants:
        print_plants(study, arguments.plants)
    if arguments.style_rounds:
        print_styles(study, [CHAMPION, "hard-v0", *arguments.others[:1]], arguments.style_rounds)


if __name__ == "__main__":
    main()
