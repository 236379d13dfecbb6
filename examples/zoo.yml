# PPO's settings for RL Baselines3 Zoo. docs/tactics.md has the commands.
Soccero/BasicTactics-v0: &tactics
  policy: MlpPolicy
  n_envs: 16
  n_timesteps: 300000
  n_steps: 256
  batch_size: 512
  n_epochs: 2
  learning_rate: 0.002
  gamma: 0.9
  gae_lambda: 0.6
  ent_coef: 0.01

Soccero/ExtendedTactics-v0: *tactics
