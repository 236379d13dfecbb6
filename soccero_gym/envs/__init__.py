"""The environments. Over `Games`' step they add seats, observations, rewards and resets.

`matches` holds what all of them share. `batch` plays an agent against an opponent, for `single`,
`vector` and Stable-Baselines3; `two_seats` lets the caller play both sides.
"""
