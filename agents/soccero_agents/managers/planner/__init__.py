"""The planner: it tries plans on copies of the match, and a value network rates the positions that they lead to.

Imports go one way: `network` -> `lookahead` -> `value` -> `features`. A compiled function's parameters are first what
it reads, and then the records that it writes. docs/planner.md follows one turn through them all.
"""
