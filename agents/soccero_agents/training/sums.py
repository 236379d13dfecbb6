"""Adding up the shards' gradients in one order, whoever holds which, so that they round alike.

The order is that of a binary tree over the shards. A worker adds up the whole branches that it holds.
"""

from soccero_gym.compiling import Array

Branches = dict[range, Array]  # the sums of runs of shards


def joined(branches: Branches, shards: range) -> Branches:
    """The same sums, with each branch of the tree over `shards` added up if all its parts are there."""
    if shards in branches:
        return {shards: branches[shards]}
    if len(shards) == 1:
        return {}
    left, right = shards[: len(shards) // 2], shards[len(shards) // 2 :]
    parts = joined(branches, left) | joined(branches, right)
    return {shards: parts[left] + parts[right]} if left in parts and right in parts else parts
