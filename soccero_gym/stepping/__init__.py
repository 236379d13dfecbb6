"""The compiled loops under `Games`: one that moves many matches, and one that gives copies fresh dice."""
