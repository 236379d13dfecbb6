"""The scripted ladder. Each manager is frozen: a change to its play makes a new version, beside this one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from soccero_agents.managers.scripted.habits import (
    by_habit,
    by_skills,
    decide_by_habit,
    decide_by_skills,
    skills_record,
)
from soccero_agents.managers.scripted.judgement import HARD, STALLING, style_record
from soccero_agents.managers.scripted.tryouts import by_style, decide_by_style
from soccero_gym import Rules
from soccero_gym.compiling import Array
from soccero_gym.managers import StateManager
from soccero_gym.toolkit import tables_of

__all__ = ["amateur", "beginner", "easy", "hard", "medium", "novice", "staller"]

Compiled = tuple[Callable[..., int], Any]  # a function `(state, tables, settings) -> action`, and those settings


class LearnerManager(StateManager):
    def __init__(self, rules: Rules, name: str, *skills: str) -> None:
        super().__init__(rules)
        self.name = name
        self._skills = skills_record(*skills)
        self._tables = tables_of(rules)

    @property
    def compiled(self) -> Compiled:
        """With this, an environment plays its whole turn inside one step."""
        return by_skills, self._skills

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

    @property
    def compiled(self) -> Compiled:
        return by_habit, self._careful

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

    @property
    def compiled(self) -> Compiled:
        """Its arrays to work in are new each time, so each thread asks for its own."""
        return by_style, (*self._styles, np.empty(self.rules.board.squares), np.empty((13, 3)))

    def decide(self, states: Array) -> Array:
        actions = np.empty(len(states), np.int64)
        decide_by_style(states, self._tables, self.compiled[1], actions)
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
