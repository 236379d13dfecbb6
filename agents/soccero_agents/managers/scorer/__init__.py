"""The scorer: a small network that scores each legal action from the features of its square."""
