"""Tree search over `Games`, for any evaluator. docs/lookahead.md shows how to use it.

`manager` runs the loop, `tree` holds the records, `gumbel` chooses actions, `chance` rolls the
dice, `simulating` grows the trees, and `evaluating` checks what the evaluator returns.
"""

from soccero_agents.search.evaluating import Evaluator
from soccero_agents.search.manager import SearchManager

__all__ = ["Evaluator", "SearchManager"]
