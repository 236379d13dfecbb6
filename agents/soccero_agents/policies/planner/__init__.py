"""Training a planner."""
