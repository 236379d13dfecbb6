"""The corrector: a frozen planner, and a small network that learns where its value is wrong about one opponent."""
