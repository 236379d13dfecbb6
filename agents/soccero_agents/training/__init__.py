"""League self-play. docs/training.md is the manual.

`run` has the loop, `learner` one iteration of PPO, `league` the frozen snapshots, `config` the settings, and `folder`
and `checkpoints` what is stored. Calling `train` or `experiment` needs the `train` extra; importing them does not.
"""

from soccero_agents.training.config import Config
from soccero_agents.training.experiments import experiment
from soccero_agents.training.run import Progress, train

__all__ = ["Config", "Progress", "experiment", "train"]
