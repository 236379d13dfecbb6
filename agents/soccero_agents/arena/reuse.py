"""May a journal's games be reused? Only if its managers are the ones that are here now.

A frozen name, or a checksum of weights, settles that. Any other manager is code, which may have read
anything, so it has to play stored games again and make the same moves: one block if its trace is the
same, and otherwise every block.
"""

from collections.abc import Mapping, Sequence

from soccero_agents.arena.games import Played
from soccero_agents.arena.journal import Entry, Journal
from soccero_agents.arena.plan import Block, Plan
from soccero_gym import InputError

_COMPARED = ("goals", "results", "forfeited", "tallies", "heat")  # the heat maps count every player at every turn


def blocks_in_doubt(entries: Mapping[Block, Entry], traces: Sequence[str | None]) -> list[Block]:
    """Those that must be played again, in the order in which they were, given each entrant's trace."""
    doubted = []
    proven = {index for index, trace in enumerate(traces) if trace is None}
    for block, entry in entries.items():
        pair = {block.a, block.b}
        if entry.traces != [traces[block.a], traces[block.b]] or not pair <= proven:
            doubted.append(block)
            proven |= set() if entry.has_forfeits else pair  # games that were cut short show little
    return doubted


def require_same(played: Played, journal: Journal, plan: Plan) -> None:
    block = Block(*played["block"])
    stored = journal.read(block)
    if any(played[key] != stored[key] for key in _COMPARED):
        pair = (plan.entrants[block.a], plan.entrants[block.b])
        names = [each.name for each in pair if not each.is_known] or [each.name for each in pair]
        raise InputError(
            f"{journal.path}: {' or '.join(names)} does not play the stored games as it did, so they are not reused; "
            "use another --out, or add --unchanged if it is the same manager, and differs only by chance or the clock"
        )
