"""The rules, compiled. `moves` is the way in; docs/rules.md is the text that it follows.

Every function takes the `State` of one match and the `Tables` of its rules. Squares are in the
board's frame unless a name says otherwise, and nothing here checks its input: `Game` and the
environments do.
"""
