"""League self-play with PPO. docs/training.md is the manual.

`from soccero_agents.training.run import train` needs the `train` extra; the config does not.
"""
