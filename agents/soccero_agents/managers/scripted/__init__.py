"""The scripted ladder. Each manager is frozen: a change to its play makes a new version, beside this one."""

import numpy as np

from soccero_agents.managers.scripted.habits import decide_by_habit
from soccero_agents.managers.scripted.learners import decide_by_skills, skills_record
from soccero_agents.managers.scripted.planning import decide_by_planning
from soccero_agents.managers.scripted.style import HARD, STALLING, style_record
from soccero_gym import Rules
from soccero_gym.compiling import Array
from soccero_gym.managers import StateManager
from soccero_gym.toolkit import tables_of


class LearnerManager(StateManager):
    def __init__(self, rules: Rules, name: str, *skills: str) -> None:
        super().__init__(rules)
        self.name = name
        self._skills = skills_record(*skills)
        self._tables = tables_of(rules)

    def decide(self, states: Array) -> Array:
        actions = np.empty(len(states), np.int64)
        decide_by_skills(states, self._tables, self._skills, actions)
        return actions


class HabitManager(StateManager):
    def __init__(self, rules: Rules, name: str, careful: bool) -> None:
        super().__init__(rules)
        self.name = name
        self._careful = careful
        self._tables = tables_of(rules)

    def decide(self, states: Array) -> Array:
        actions = np.empty(len(states), np.int64)
        decide_by_habit(states, self._tables, self._careful, actions)
        return actions


class PlanningManager(StateManager):
    def __init__(self, rules: Rules, name: str, style: dict[str, float], when_leading: dict[str, float]) -> None:
        super().__init__(rules)
        self.name = name
        self._tables = tables_of(rules)
        self._styles = style_record(style), style_record(when_leading)

    def decide(self, states: Array) -> Array:
        actions = np.empty(len(states), np.int64)
        notes = np.empty(self.rules.board.squares)
        book = np.empty((13, 3))
        decide_by_planning(states, self._tables, *self._styles, notes, book, actions)
        return actions


def beginner(rules: Rules) -> StateManager:
    return LearnerManager(rules, "beginner-v0")


def novice(rules: Rules) -> StateManager:
    return LearnerManager(rules, "novice-v0", "passes", "angles", "presses")


def amateur(rules: Rules) -> StateManager:
    return LearnerManager(rules, "amateur-v0", "passes", "angles", "presses", "dribbles")


def easy(rules: Rules) -> StateManager:
    return HabitManager(rules, "easy-v0", careful=False)


def medium(rules: Rules) -> StateManager:
    return HabitManager(rules, "medium-v0", careful=True)


def hard(rules: Rules) -> StateManager:
    return PlanningManager(rules, "hard-v0", HARD, HARD)


def staller(rules: Rules) -> StateManager:
    return PlanningManager(rules, "staller-v0", HARD, STALLING)
