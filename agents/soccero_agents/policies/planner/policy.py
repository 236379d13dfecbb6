"""Training a planner with PPO: the policy picks from its shortlist, and the judge learns as a part of the critic."""

from collections.abc import Generator
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn
from torch import Tensor, nn

from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.planner.options import END
from soccero_agents.managers.planner.shortlist import DECISION_FEATURES, OPTION_FEATURES, shortlist
from soccero_agents.managers.planner.weights import build_judge
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.policies.common.lists import ListPolicy
from soccero_agents.policies.common.recipe import Recipe
from soccero_agents.policies.common.rollouts import TwoSeatBuffer
from soccero_agents.policies.common.self_play import Note, SelfPlayEnv
from soccero_agents.policies.planner.review import Lesson, review
from soccero_agents.policies.planner.value import LearningJudge
from soccero_gym import Manager
from soccero_gym.compiling import Array
from soccero_gym.states import take

UNITS = 32  # of the policy and of the critic's correction
UPPER_RATE = 0.2  # of the judge's later layers, which every position moves


class PlannerEnv(SelfPlayEnv):
    """A step plays the chosen option's whole plan. The rewards have the luck of the dice taken out, not its average."""

    skips_forced = False  # plans name every action
    judges: Array  # the learner sets this and the effort before each rollout
    effort: int
    lesson: Lesson  # of the last step

    def observe(self) -> dict[str, Array]:
        found = shortlist(self.seats.states, self.tables, self.judges, self.effort)._asdict()
        self._plans = found.pop("plans")
        return found | {"actions": self._plans[..., 0].astype(np.int64)}

    def _lead_up(self, rows: Array, plans: Array) -> Array:
        """Plays all but the last action of each plan, which roll no dice and end no turn. Returns the last."""
        lasts = (plans != END).sum(axis=1) - 1
        for step in range(lasts.max()):
            self.seats.step(plans[lasts > step, step].astype(np.int64), rows[lasts > step])
        return plans[np.arange(len(plans)), lasts].astype(np.int64)

    def _review(self, rows: Array, actions: Array) -> Lesson:
        """Adds the luck of the moves to home's."""
        states = take(self.seats.states, rows)
        luck, lesson = review(states, actions, self.tables, self.judges, self.effort)
        self._luck[rows] += luck * (1 - 2 * states["to_move"])
        return lesson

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
        self._luck[:], signs, everyone = 0, 1 - 2 * self.seats.to_move, np.arange(self.num_envs)
        places = (self._plans[..., 0] == self._actions[:, None]).argmax(axis=1)
        self._actions = self._lead_up(everyone, self._plans[everyone, places])
        self.lesson = self._review(everyone, self._actions)
        observations, rewards, dones, infos = super().step_wait()
        return observations, (rewards - signs * self._luck).astype(np.float32), dones, infos


class LessonBuffer(TwoSeatBuffer):
    """A minibatch's returns are followed by those of its lesson, as the policy's values are by the judge's."""

    _env: PlannerEnv

    def add(self, *arguments: Any, **keywords: Any) -> None:
        super().add(arguments[0] | self._env.lesson._asdict(), *arguments[1:], **keywords)

    def _lambdas(self) -> Array:
        """Returns lean only on judged positions. Within a turn, the planner sees too little of what is left of it."""
        lambdas = np.ones_like(self.rewards)
        for step, (observations, _, _) in enumerate(self._steps):
            lambdas[step, observations["matches"]] = self.gae_lambda
        return lambdas

    def compute_returns_and_advantage(self, last_values: Tensor, dones: Array) -> None:
        if not self._env.setup.one_opponent:
            super().compute_returns_and_advantage(last_values, dones)
        else:
            self.returns = self._one_sided_returns(last_values.cpu().numpy().ravel())
            self.advantages = self.returns - self.values

    def _one_sided_returns(self, following: Array) -> Array:
        """Without self-play, the judge learns no position that the opponent leaves, so no return may lean on one.

        The judge takes both sides to be equally strong, so the learner's average gain a turn is taken out.
        """
        turns = np.where(self._signed_discounts == 0, 0, 1 - self._signed_discounts)
        rewards = self.rewards - turns * self.rewards.sum() / max(turns.sum(), 1)
        returns = np.empty_like(self.rewards)
        for step in reversed(range(self.buffer_size)):
            lesson, returns[step] = self._steps[step][0], rewards[step] + self._signed_discounts[step] * following
            following, judged = returns[step], lesson["matches"]
            trust = 1 if step == self.buffer_size - 1 else 1 - self.gae_lambda
            following[judged] += trust * (lesson["expected"] - following[judged])
        return returns

    def get(self, batch_size: int | None = None) -> Generator[MaskableRolloutBufferSamples, None, None]:  # type: ignore[override]
        batch: Any
        for batch in super().get(batch_size):
            yield batch._replace(returns=torch.cat([batch.returns, batch.returns[batch.observations["matches"]]]))


def _slow_down(optimiser: torch.optim.Optimizer, *_: Any) -> None:
    """Stable-Baselines3 gives all groups of weights one learning rate."""
    optimiser.param_groups[1]["lr"] = UPPER_RATE * optimiser.param_groups[0]["lr"]


class PlannerPolicy(ListPolicy):
    """Its entropy is relative to the prior."""

    def _build(self, lr_schedule: Schedule) -> None:
        self.judge = LearningJudge(self._setup.rules.board, self._setup.settings.width, self._setup.settings.units)
        self.option, self.shift = nn.Linear(OPTION_FEATURES, UNITS), nn.Linear(DECISION_FEATURES, UNITS)
        self.critic, self.logit, self.value = (
            nn.Linear(DECISION_FEATURES, UNITS),
            nn.Linear(UNITS, 1),
            nn.Linear(UNITS, 1),
        )
        for layer, gain in {
            self.option: 1,
            self.shift: 1,
            self.critic: 0.5,
            self.logit: 0.01,
            self.value: 0.01,
        }.items():
            self.init_weights(layer, gain)
        slow = [self.judge.upper, self.judge.outputs]
        rest = [each for each in self.parameters() if not any(each is other for other in slow)]
        groups: Any = [{"params": rest}, {"params": slow}]
        self.optimizer = self.optimizer_class(groups, **self.optimizer_kwargs)
        self.optimizer.register_step_pre_hook(_slow_down)

    def _score(self, obs: Any) -> tuple[Tensor, Tensor]:
        units = self.option(obs["options"]).add_(self.shift(obs["decisions"])[:, None]).relu_()
        return self.predict_values(obs), (obs["priors"] + self.logit(units)[..., 0]).log_softmax(dim=1)

    def predict_values(self, obs: Any) -> Tensor:
        return obs["anchors"] + self.value(self.critic(obs["decisions"]).relu_())[:, 0]

    def _entropy(self, obs: Any, log_probs: Tensor) -> Tensor:
        return -(log_probs.exp() * (log_probs - obs["priors"].log_softmax(dim=1))).sum(dim=1)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        values, chosen, entropy = super().evaluate_actions(obs, actions)
        return torch.cat([values, self.judge(obs)]), chosen, entropy


class PlannerRecipe(Recipe):
    env = PlannerEnv
    buffer = LessonBuffer
    policy = PlannerPolicy

    def prepare_rollout(self, env: PlannerEnv, policy: PlannerPolicy, average: Weights, steps: int) -> Weights:
        """The matches look ahead with the averaged value network, which is told of the objective."""
        average = {**average, "judge.objective": policy.judge.aim_at(env.objective, self.setup.discount)}
        env.judges = build_judge(average, self.setup.rules.board)
        env.effort = self.setup.settings.search_width_after(steps)
        return average
