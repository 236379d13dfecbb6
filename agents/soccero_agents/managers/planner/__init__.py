"""The planner: it tries actions on copies of the match, and a learnt judge rates the positions that they lead to."""
