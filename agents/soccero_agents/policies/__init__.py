"""The torch networks, and what each needs from a rollout."""
