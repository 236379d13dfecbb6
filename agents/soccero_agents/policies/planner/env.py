"""The matches that a planner learns from."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from soccero_agents.managers.common.design import END
from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_agents.managers.planner.value.evaluator import ValueFunction
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.policies.common.self_play import Note, SelfPlayEnv
from soccero_agents.policies.planner.review import ValueTargets, review
from soccero_gym import Manager
from soccero_gym.compiling import Array
from soccero_gym.states import take


class PlannerEnv(SelfPlayEnv):
    """A step plays the chosen option's whole plan. The dice's luck, which averages zero, is taken from the rewards."""

    skips_forced = False  # plans name every action
    value_function: ValueFunction  # the recipe sets this and the search width before each rollout
    search_width: int
    targets: ValueTargets  # of the last step

    def observe(self) -> dict[str, Array]:
        found = shortlist(self.seats.states, self.tables, self.value_function, self.search_width)._asdict()
        self._plans = found.pop("plans")
        return found | {"actions": self._plans[..., 0].astype(np.int64)}

    def _chosen_plans(self) -> Array:
        places = (self._plans[..., 0] == self._actions[:, None]).argmax(axis=1)
        return self._plans[np.arange(self.num_envs), places]

    def _lead_up(self, rows: Array, plans: Array) -> Array:
        """Plays all but the last action of each plan, which roll no dice and end no turn. Returns the last."""
        lasts = (plans != END).sum(axis=1) - 1
        for step in range(lasts.max()):
            self.seats.step(plans[lasts > step, step].astype(np.int64), rows[lasts > step])
        return plans[np.arange(len(plans)), lasts].astype(np.int64)

    def _review(self, rows: Array, actions: Array) -> ValueTargets:
        """Adds the luck of the moves to home's."""
        states = take(self.seats.states, rows)
        luck, targets = review(states, actions, self.tables, self.value_function, self.search_width)
        self._luck[rows] += luck * (1 - 2 * states["to_move"])
        return targets

    def _ask(self, opponent: Manager, rows: Array, copies: Array) -> Any:
        if isinstance(opponent, NetworkManager):
            return self._lead_up(rows, opponent.plan(copies))
        return super()._ask(opponent, rows, copies)

    def _play_opponent(self, rows: Array, actions: Array, note: Note) -> None:
        in_range = (actions >= 0) & (actions < self.setup.rules.board.actions)  # a user's manager may err
        self._review(rows[in_range], actions[in_range])
        super()._play_opponent(rows, actions, note)

    def reset(self) -> Any:
        self._luck = np.zeros(self.num_envs, np.float32)
        return super().reset()

    def step_wait(self) -> VecEnvStepReturn:
        self._luck[:] = 0
        signs = 1 - 2 * self.seats.to_move
        everyone = np.arange(self.num_envs)
        self._actions = self._lead_up(everyone, self._chosen_plans())
        self.targets = self._review(everyone, self._actions)
        observations, rewards, dones, infos = super().step_wait()
        return observations, (rewards - signs * self._luck).astype(np.float32), dones, infos
