# SHIM
from soccero_agents.academy.success import Solver, UnsolvedError  # noqa: F401
