"""What every search, analysis and measure of luck stands on: one way to ask a manager's opinion, and two to play on.

Example:
    >>> games = Games.new("basic", 4, seed=0)
    >>> judge, policy = evaluator("champion", "basic"), policy_of("hard", "basic")
    >>> judge.results(rollout(games, policy, trials=16, turns=2)).reshape(4, 16).mean(axis=1)
    >>> expectation(games, policy, lambda ends: judge.results(ends.games))
"""

from soccero_agents.core.opinions import EvaluatingManager, Evaluation, Evaluator, evaluator, policy_of
from soccero_agents.core.plans import END, Plans, Policy, Scores, ball_plans, choose, padded, play_plans
from soccero_agents.core.playing_on import Branches, expectation, rollout
from soccero_agents.core.units import Objective, likely_result, turns_to_play

__all__ = [
    "END",
    "Branches",
    "EvaluatingManager",
    "Evaluation",
    "Evaluator",
    "Objective",
    "Plans",
    "Policy",
    "Scores",
    "ball_plans",
    "choose",
    "evaluator",
    "expectation",
    "likely_result",
    "padded",
    "play_plans",
    "policy_of",
    "rollout",
    "turns_to_play",
]
