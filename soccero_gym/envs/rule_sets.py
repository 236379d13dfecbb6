"""The argument `rules`: one rule set, or several on one board."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.engine.state import STATE
from soccero_gym.engine.tables import TABLES
from soccero_gym.envs.arguments import entries_of, is_several
from soccero_gym.errors import InputError
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import kick_off_of, tables_of

MAX_RULE_SETS = 256
ALL = slice(None)


def load_rules(given: Any) -> Rules:
    """`Rules.load`, or the reverse of `Rules.to_data`, which is how an environment's spec holds them."""
    return Rules.from_data(dict(given)) if isinstance(given, Mapping) else Rules.load(given)


class RuleSets:
    """A match's rule set is known by its index here."""

    def __init__(self, given: Any) -> None:
        several = is_several(given) and not isinstance(given, Mapping)
        sources = entries_of("rules", given, MAX_RULE_SETS) if several else [given]
        self.all = [load_rules(source) for source in sources]
        self.as_given = tuple(self.all) if several else self.all[0]
        self.board = self.all[0].board
        for index, rules in enumerate(self.all):
            if rules.board != self.board:
                raise InputError(f"the rule sets must share one board, but rules[{index}] has another than rules[0]")
        self.tables = np.frombuffer(bytearray().join(tables_of(rules).tobytes() for rules in self.all), TABLES)
        self.kick_offs = np.frombuffer(bytearray().join(map(kick_off_of, self.all)), STATE)

    def index(self, rules: Rules) -> int:
        if rules not in self.all:
            raise InputError(f"the game's rules are {rules}, and the environment's {' or '.join(map(str, self.all))}")
        return self.all.index(rules)

    def groups(self, indices: Array) -> Iterator[tuple[int, Array | slice]]:
        """Each rule set among `indices`, and where it occurs."""
        if len(self.all) == 1:
            yield 0, ALL
        else:
            yield from ((index, np.flatnonzero(indices == index)) for index in np.unique(indices).tolist())
