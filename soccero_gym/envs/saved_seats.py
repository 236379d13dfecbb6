"""The matches of a `TwoSeats` as data that JSON can hold, for a trainer's checkpoints."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field, Strict

from soccero_gym.engine.names import OVER
from soccero_gym.envs.matches import Matches
from soccero_gym.errors import InputError, shown
from soccero_gym.files import Model, Whole, reading
from soccero_gym.game import Game
from soccero_gym.states import as_bytes, stack

Word = Annotated[str, Strict(), Field(pattern="^[0-9a-f]{16}$")]
Index = Annotated[Whole, Field(ge=0)]


class _Saved(Model):
    """Each is a list with an entry a match."""

    positions: list[dict[str, Any]]
    paid: list[float]
    dice: list[Word]
    next_dice: list[Word]
    # (rules, opponent, the caller's side); only where there is more than one rule set, or an opponent
    draws: list[tuple[Index, Index, Annotated[Index, Field(le=1)]]] | None = None


def saved_matches(matches: Matches) -> dict[str, Any]:
    seats = matches.seats
    saved = {
        "positions": [{**game.position(), **game.memory()} for game in matches.games(matches.everyone)],
        "paid": seats["paid"].tolist(),
        "dice": [f"{word:016x}" for word in matches.states["stream"].tolist()],
        "next_dice": [f"{word:016x}" for word in seats["stream"].tolist()],
    }
    if _has_draws(matches):
        saved["draws"] = np.column_stack([seats["rules"], seats["opponent"], seats["side"]]).tolist()
    return saved


def restore_matches(matches: Matches, data: Any) -> None:
    """Keys that are not ours are left to their owner. Data that is refused changes no match."""
    with reading("the saved matches"):
        saved = _checked(data, matches)
        rules, opponents, sides = np.array(saved.draws or [(0, 0, 0)] * matches.size).T
        if rules.max() >= len(matches.rule_sets.all) or opponents.max() >= len(matches.lineup.sources):
            raise InputError("draws: they name more rule sets or opponents than this batch has")
        states = stack([_game(matches, saved, row, index) for row, index in enumerate(rules.tolist())])
    states["stream"] = np.array([int(word, 16) for word in saved.dice], np.uint64)
    as_bytes(matches.states)[:] = as_bytes(states)
    seats = matches.seats
    seats["stream"] = np.array([int(word, 16) for word in saved.next_dice], np.uint64)
    seats["paid"] = saved.paid
    seats["rules"] = rules
    seats["opponent"] = opponents
    seats["manager"] = matches.setup["managers"][0, opponents]
    seats["side"] = sides


def _has_draws(matches: Matches) -> bool:
    return len(matches.rule_sets.all) > 1 or any(source is not None for source in matches.lineup.sources)


def _checked(data: Any, matches: Matches) -> _Saved:
    if not isinstance(data, Mapping):
        raise InputError(f"they must be what state() gave, not {shown(data)}")
    saved = _Saved.checked({key: data[key] for key in _Saved.model_fields if key in data})
    if saved.draws is None and _has_draws(matches):
        raise InputError("draws: missing, though this batch has several rule sets or an opponent")
    for key, entries in saved:
        if entries is not None and len(entries) != matches.size:
            raise InputError(f"{key}: there are {len(entries)}, not {matches.size} whole ones")
    return saved


def _game(matches: Matches, saved: _Saved, row: int, rules: int) -> Game:
    with reading(f"positions[{row}]"):
        game = Game.from_position(matches.rule_sets.all[rules], saved.positions[row])
        if game.record["phase"] == OVER:
            raise InputError("it is over, and those are always restarted")
    return game
