"""Trying plans on copies of the match. `shortlist.shortlist` is the way in, and is handed the value function.

A plan is the actions up to the next roll or the end of the turn. Its worth is what it adds to the planning side's
standing, plus the value of the position that it leaves, on average over its dice.
"""
