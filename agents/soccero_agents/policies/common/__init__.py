"""What the designs share in training: the matches, the rollout buffer and the sampling."""
