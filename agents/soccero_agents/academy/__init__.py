"""Measuring managers on the scenarios: success rates, a short training, and the exact optimum."""

from soccero_agents.academy.success import Solver, UnsolvedError, count_successes

__all__ = ["Solver", "UnsolvedError", "count_successes"]
