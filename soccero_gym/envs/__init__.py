"""The environments. Over the engine's step they add seats, opponents, observations, rewards and resets.

`matches` holds what all of them share. `batch` plays an agent against an opponent through `kernels`, for `single`,
`vector` and Stable-Baselines3; `two_seats` lets the caller play both sides.
"""

from soccero_gym.envs.single import SocceroEnv
from soccero_gym.envs.two_seats import Transition, TwoSeats
from soccero_gym.envs.vector import SocceroVectorEnv

__all__ = ["SocceroEnv", "SocceroVectorEnv", "Transition", "TwoSeats"]
