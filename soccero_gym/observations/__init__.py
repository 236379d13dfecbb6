"""What an agent is shown of a match. `kinds` has the observations by name."""
